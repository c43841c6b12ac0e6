import { copyFileSync, existsSync, rmSync, statSync, utimesSync } from "node:fs";
import { stageWork } from "./setup-output.ts";
import { nestedRepositories, readStatus } from "./status.ts";
import { workBehindLinks } from "./submodules.ts";
import type { WorktreeFolder } from "./worktree.ts";

export const SNAPSHOT_REF = "refs/towline/snapshot";

/** The same state must give the same commit, which is how a worktree is known to hold nothing unsaved. */
const FIXED_IDENTITY = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "Towline"],
    [`GIT_${role}_EMAIL`, "towline@localhost"],
    [`GIT_${role}_DATE`, "2000-01-01T00:00:00Z"],
  ]),
);

/**
 * One commit that holds the worktree's files, with its branches and stashes as parents. It touches neither the files
 * nor the index. `leftOut` names the submodules and nested repositories whose work it cannot hold.
 */
export async function takeSnapshot(folder: WorktreeFolder): Promise<{ commit: string; leftOut: string[] }> {
  const { git } = folder;
  const status = await readStatus(git);
  const nested = nestedRepositories(status);
  const [index, copy] = [folder.file(".git/index"), folder.file(".git/towline-index")];
  for (const file of [copy, `${copy}.lock`]) rmSync(file, { force: true });
  if (existsSync(index)) {
    copyFileSync(index, copy);
    // Git reads a file again when it is as new as the index, so the copy must not look newer.
    utimesSync(copy, statSync(index).atime, statSync(index).mtime);
  }
  const aside = git.with({ GIT_INDEX_FILE: copy, ...FIXED_IDENTITY });
  await stageWork(folder, aside, nested);
  const tree = await aside.text(["write-tree"]);

  const stashes = await git.lines(["stash", "list", "--format=%H"]);
  const branches = await git.lines(["for-each-ref", "--format=%(objectname)", "refs/heads"]);
  const tips = [status.head ?? [], branches.filter((tip) => tip !== folder.spec.base.commit), stashes].flat();
  const independent = tips.length > 0 ? await git.lines(["merge-base", "--independent", ...tips]) : [];
  const parents = [...new Set(tips)].filter((tip) => tip === status.head || independent.includes(tip));
  const isClean = parents.join() === status.head && tree === (await git.text(["rev-parse", "HEAD^{tree}"]));
  const commit = isClean
    ? parents.join()
    : await aside.text(["commit-tree", ...parents.flatMap((tip) => ["-p", tip]), "-m", "Save unfinished work", tree]);
  await git.text(["update-ref", SNAPSHOT_REF, commit]);
  const linked = await workBehindLinks(folder);
  return { commit, leftOut: [...nested, ...linked.nested, ...linked.submodules] };
}
