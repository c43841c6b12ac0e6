import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Git } from "./git.ts";

/**
 * Lends a git that sees the objects of both repositories, and whose own are thrown away. For a command
 * that only reads.
 */
export async function withScratch<Result>(
  mirror: Git,
  repository: Git,
  use: (git: Git) => Promise<Result>,
): Promise<Result> {
  const objects = mkdtempSync(join(tmpdir(), "towline-objects-"));
  try {
    mkdirSync(join(objects, "info"));
    writeFileSync(
      join(objects, "info/alternates"),
      [mirror, repository].map(({ cwd }) => `${join(cwd, "objects")}\n`).join(""),
    );
    return await use(mirror.with({ GIT_OBJECT_DIRECTORY: objects }));
  } finally {
    rmSync(objects, { recursive: true, force: true });
  }
}
