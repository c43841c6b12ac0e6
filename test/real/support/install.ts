import { execFile } from "node:child_process";
import { chmodSync, mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import type { TestProject } from "vitest/node";

declare module "vitest" {
  interface ProvidedContext {
    /** The installed package's folder, and the program that npm linked to it. */
    installed: { root: string; cli: string };
  }
}

export const CHECKOUT = fileURLToPath(new URL("../../..", import.meta.url));

/** With the developer's own environment, which knows the way to their registry. */
export function npm(cwd: string, ...args: string[]) {
  return promisify(execFile)("npm", [...args, "--no-audit", "--no-fund"], { cwd });
}

/**
 * Packs the checkout and installs it as a user would, once for the whole suite. On Node 20 that can compile SQLite,
 * so while writing a test, set `TOWLINE_TEST_PACKAGE=.` to use the built checkout instead.
 */
export default async function setup(project: TestProject) {
  const given = process.env.TOWLINE_TEST_PACKAGE;
  if (given) {
    const cli = resolve(given, "dist/towline.cjs");
    chmodSync(cli, 0o755);
    return project.provide("installed", { root: resolve(given), cli });
  }

  const prefix = realpathSync(mkdtempSync(join(tmpdir(), "towline-installed-")));
  const remove = () => rmSync(prefix, { recursive: true, force: true });
  try {
    await npm(CHECKOUT, "pack", "--pack-destination", prefix);
    await npm(prefix, "install", "--global", "--prefix", prefix, `./${readdirSync(prefix)[0]}`);
  } catch (error) {
    remove();
    throw error;
  }
  project.provide("installed", { root: join(prefix, "lib/node_modules/towline"), cli: join(prefix, "bin/towline") });
  return remove;
}
