import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { unlessMissing } from "../system/files.ts";
import { GitError } from "./git.ts";

const LOCKED = /Unable to create '(.*\.lock)': File exists/;
/** They can be large, and no lock in them stops a checkout or a commit. */
const SKIPPED = ["objects", "lfs", "logs", "hooks"];

/** The lock file that git says was in its way. */
export function lockBehind(error: unknown): string | undefined {
  return error instanceof GitError ? LOCKED.exec(error.result.stderr)?.[1] : undefined;
}

/** Removes every lock in a git folder, those of its submodules too. No git may be running there. */
export function removeLocks(folder: string, isInRefs = false): void {
  for (const entry of unlessMissing(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
    const path = join(folder, entry.name);
    if (entry.isFile() && entry.name.endsWith(".lock")) rmSync(path, { force: true });
    else if (entry.isDirectory() && (isInRefs || !SKIPPED.includes(entry.name)))
      removeLocks(path, isInRefs || entry.name === "refs");
  }
}
