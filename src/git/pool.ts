import { lstatSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readIfPresent, replaceFile } from "../system/files.ts";
import type { Git } from "./git.ts";
import { LOCK_FILES } from "./setup-output.ts";
import { checkedOutSubmodules } from "./submodules.ts";
import type { WorktreeFolder } from "./worktree.ts";

/** All that was untracked in a check worktree once `setup` had run, with stamps. Too large for the notes. */
const KEPT = ".git/towline-kept.json";

/** Visits all that is untracked, ignored or not, in submodules too. A folder is entered when `visit` says so. */
async function walkUntracked(git: Git, visit: (path: string, stamp: string) => boolean): Promise<void> {
  const walk = (path: string): void => {
    const stat = lstatSync(path);
    const isFolder = stat.isDirectory();
    if (visit(path, isFolder ? "folder" : `${stat.size}:${stat.mtimeMs}`) && isFolder)
      for (const name of readdirSync(path)) walk(join(path, name));
  };
  for (const path of await git.records(["ls-files", "-z", "--others", "--directory"]))
    walk(join(git.cwd, path.replace(/\/$/, "")));
  for (const submodule of await checkedOutSubmodules(git)) await walkUntracked(submodule, visit);
}

/**
 * Notes what `setup` has just left, and says whether a later verification can use it. It cannot when tracked files were
 * changed, since the next checkout undoes that. A lock file that was only written anew does not count.
 */
export async function keepOutput(folder: WorktreeFolder): Promise<boolean> {
  const notLocks = LOCK_FILES.map((name) => `:(exclude,glob)**/${name}`);
  const diff = ["diff", "--quiet", "--no-ext-diff", "--ignore-submodules=untracked", "HEAD", "--", ".", ...notLocks];
  if ((await folder.git.ask(diff)) === undefined) return false;
  const kept: [string, string][] = [];
  await walkUntracked(folder.git, (path, stamp) => kept.push([path, stamp]) > 0);
  replaceFile(folder.file(KEPT), JSON.stringify(kept));
  return true;
}

/**
 * Removes what earlier checks added, so that one task's build cannot pass for another's. Says whether the rest is all
 * that `setup` left, unchanged.
 */
export async function restoreOutput(folder: WorktreeFolder): Promise<boolean> {
  const kept = new Map<string, string>(JSON.parse(readIfPresent(folder.file(KEPT)) ?? "[]"));
  let unchanged = 0;
  await walkUntracked(folder.git, (path, stamp) => {
    if (kept.get(path) === stamp) unchanged++;
    else rmSync(path, { recursive: true, force: true });
    return kept.get(path) === stamp;
  });
  return unchanged === kept.size;
}

/** Leaves nothing but the commit, as in a new worktree. */
export async function discardOutput(folder: WorktreeFolder): Promise<void> {
  folder.note({ setupKey: null, included: {} });
  rmSync(folder.file(KEPT), { force: true });
  await restoreOutput(folder);
}
