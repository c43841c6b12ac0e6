import { copyFileSync, existsSync, rmSync, statSync, utimesSync } from "node:fs";
import { treeOf } from "./history.ts";
import { scratchCommit } from "./merge.ts";
import { stageWork } from "./setup-output.ts";
import { nestedRepositories, readStatus } from "./status.ts";
import { workBehindLinks } from "./submodules.ts";
import type { WorktreeFolder } from "./worktree.ts";

export const SNAPSHOT_REF = "refs/towline/snapshot";

export const DRAFT_REF = "refs/towline/draft";

/** The worktree's files as a tree, made on a copy of the index. */
async function treeOfFiles(folder: WorktreeFolder, leftOut: readonly string[]): Promise<string> {
  const [index, copy] = [folder.file(".git/index"), folder.file(".git/towline-index")];
  for (const file of [copy, `${copy}.lock`]) rmSync(file, { force: true });
  if (existsSync(index)) {
    copyFileSync(index, copy);
    // Git reads a file again when it is as new as the index, so the copy must not look newer.
    utimesSync(copy, statSync(index).atime, statSync(index).mtime);
  }
  const aside = folder.git.with({ GIT_INDEX_FILE: copy });
  await stageWork(folder, aside, leftOut);
  return aside.text(["write-tree"]);
}

/** What a worker has so far, committed or not. It can be taken while the worker runs. */
export async function takeDraft(folder: WorktreeFolder): Promise<string> {
  const { git } = folder;
  const tree = await treeOfFiles(folder, nestedRepositories(await readStatus(git)));
  const commit = await scratchCommit(git, tree, ["HEAD"]);
  await git.text(["update-ref", DRAFT_REF, commit]);
  return commit;
}

/**
 * One commit that holds the worktree's files, with its branches and stashes as parents. It touches neither the files
 * nor the index. `leftOut` names the submodules and nested repositories whose work it cannot hold.
 */
export async function takeSnapshot(folder: WorktreeFolder): Promise<{ commit: string; leftOut: string[] }> {
  const { git } = folder;
  const status = await readStatus(git);
  const nested = nestedRepositories(status);
  const tree = await treeOfFiles(folder, nested);

  const stashes = await git.lines(["stash", "list", "--format=%H"]);
  const branches = await git.lines(["for-each-ref", "--format=%(objectname)", "refs/heads"]);
  const tips = [status.head ?? [], branches.filter((tip) => tip !== folder.spec.base.commit), stashes].flat();
  const independent = tips.length > 0 ? await git.lines(["merge-base", "--independent", ...tips]) : [];
  const parents = [...new Set(tips)].filter((tip) => tip === status.head || independent.includes(tip));
  const isClean = parents.join() === status.head && tree === (await treeOf(git, "HEAD"));
  const commit = isClean ? parents.join() : await scratchCommit(git, tree, parents, "Save unfinished work");
  await git.text(["update-ref", SNAPSHOT_REF, commit]);
  const linked = await workBehindLinks(folder);
  return { commit, leftOut: [...nested, ...linked.nested, ...linked.submodules] };
}
