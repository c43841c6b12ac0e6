import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { bundlePrograms } from "../../../scripts/bundle.js";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

/** The programs with their crash points, in a scratch folder that is laid out as the package is. */
export class SweepBuild {
  private readonly root = mkdtempSync(join(tmpdir(), "towline-sweep-"));
  readonly dist = join(this.root, "dist");
  readonly cli = join(this.dist, "towline.cjs");

  make() {
    for (const name of ["node_modules", "skills"]) symlinkSync(join(ROOT, name), join(this.root, name));
    return bundlePrograms(this.dist, { crashPoints: true });
  }

  remove() {
    rmSync(this.root, { recursive: true, force: true });
  }
}
