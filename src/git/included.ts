import { constants, copyFileSync, existsSync, mkdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { stampOf } from "../system/files.ts";
import { realPath } from "../system/home.ts";
import { Git, splitRecords } from "./git.ts";
import type { WorktreeFolder } from "./worktree.ts";

export const INCLUDE_LIST = ".worktreeinclude";

/** The ignored files of a checkout that its `.worktreeinclude` lists. */
export async function listIncluded(checkout: Git): Promise<string[]> {
  if (!existsSync(join(checkout.cwd, INCLUDE_LIST))) return [];
  const listed = await checkout.text(["ls-files", "-z", "--others", "--ignored", `--exclude-from=${INCLUDE_LIST}`]);
  const ignored = listed ? splitRecords(await checkout.ask(["check-ignore", "-z", "--stdin"], { input: listed })) : [];
  return ignored.filter((path) => statSync(join(checkout.cwd, path), { throwIfNoEntry: false })?.isFile());
}

/**
 * Copies the ignored files that `.worktreeinclude` lists, and says whether it copied any. A copy is renewed when the
 * user's file has changed.
 */
export async function copyIncluded(folder: WorktreeFolder): Promise<boolean> {
  const { checkout } = folder.spec.source;
  const ignored = await listIncluded(new Git(checkout, folder.git.env));
  if (ignored.length === 0) return false;
  const { included } = folder.notes;
  const isKnown = (path: string): boolean => Object.hasOwn(included, path);
  const files = ignored.filter(
    (path) =>
      // The commit may have a file of that name, or a link on the way to it that leads out of the worktree.
      (isKnown(path) || !folder.stamp(path)) && realPath(dirname(folder.file(path))) === dirname(folder.file(path)),
  );
  // Noted before they are copied, so that no crash can leave one to be committed.
  const fresh = files.filter((path) => !isKnown(path));
  folder.exclude(fresh);
  for (const path of fresh) included[path] = "";
  folder.note({ included });
  const originalStamp = (path: string): string => stampOf(realPath(join(checkout, path)));
  const due = files.filter((path) => included[path] !== originalStamp(path) || !existsSync(folder.file(path)));
  for (const path of due) {
    included[path] = originalStamp(path);
    mkdirSync(dirname(folder.file(path)), { recursive: true });
    rmSync(folder.file(path), { force: true });
    copyFileSync(join(checkout, path), folder.file(path), constants.COPYFILE_FICLONE);
  }
  folder.note({ included });
  return due.length > 0;
}
