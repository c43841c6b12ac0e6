import { existsSync, writeFileSync } from "node:fs";
import type { Failure } from "../core/cause.ts";
import type { Merge } from "../core/stack.ts";
import { type CommitRequest, commitWork, refusal } from "./commit-work.ts";
import { GitError } from "./git.ts";
import { stageWork } from "./setup-output.ts";
import { readStatus } from "./status.ts";
import type { WorktreeFolder } from "./worktree.ts";

/** A merge that a worker is to resolve in its worktree, which is at `ours`. */
export interface MergeWork extends Merge {
  files: string[];
  message: string;
}

/** Git alone says how far a merge has come, so one that was cut short repeats no step. */
export async function mergeState(
  folder: WorktreeFolder,
  { ours, theirs }: Merge,
): Promise<"due" | "open" | "committed"> {
  const { git } = folder;
  if (folder.notes.merging) return "due";
  if (existsSync(folder.file(".git/MERGE_HEAD"))) return "open";
  // The new parent may be in the branch's history already, when the old one was built on it.
  const merges = await git.text(["rev-list", "--merges", "--parents", `${ours}..HEAD`]);
  const isMerged =
    merges.includes(theirs) || ((await git.isAncestor(theirs, "HEAD")) && !(await git.isAncestor(theirs, ours)));
  return isMerged ? "committed" : "due";
}

/** Leaves the worktree as `git merge` would on a conflict, but from the recorded fork point. */
export async function beginMerge(
  folder: WorktreeFolder,
  work: MergeWork,
  request: CommitRequest,
): Promise<Failure | null> {
  const { git } = folder;
  if (!folder.notes.merging) {
    // A worker that aborted the merge may have left work of its own.
    const { failure } = await commitWork(folder, request);
    if (failure) return failure;
    folder.note({ merging: true });
  }
  await folder.checkOut("HEAD", request.branch);
  await git.text(["clean", "--quiet", "--force", "-d"]);
  const bases = work.base ? [work.base] : await git.lines(["merge-base", "--all", "HEAD", work.theirs]);
  const args = ["merge-recursive", ...bases, "--", "HEAD", work.theirs];
  const result = await git.run(args);
  if (result.code > 1) throw new GitError(args, result);
  const state = { MERGE_MSG: `${work.message}\n`, MERGE_MODE: "no-ff", MERGE_HEAD: `${work.theirs}\n` };
  for (const [name, text] of Object.entries(state)) writeFileSync(folder.file(`.git/${name}`), text);
  const stamps = (await readStatus(git)).unmerged.map((path) => [path, folder.stamp(path)]);
  folder.note({ merging: false, conflicted: Object.fromEntries(stamps) });
  return null;
}

/** The lines of the conflicted files that are markers, and that neither side had. */
export async function markersLeft({ git }: WorktreeFolder, { files, ours, theirs }: MergeWork): Promise<string[]> {
  const grep = async (...flags: string[]): Promise<string[]> => {
    const args = [
      "--literal-pathspecs",
      "grep",
      "--no-color",
      "-I",
      "-E",
      "-e",
      "^(<{7}|>{7}) ",
      ...flags,
      "--",
      ...files,
    ];
    return (await git.ask(args))?.split("\n") ?? [];
  };
  const found = await grep("-n");
  const old = found.length > 0 ? await grep("-h", ours, theirs) : [];
  return found.filter((line) => !old.some((text) => line.endsWith(`:${text}`)));
}

/** With a failure, the merge is left as it is for the next attempt. */
export async function commitMerge(
  folder: WorktreeFolder,
  work: MergeWork,
  request: CommitRequest,
): Promise<{ head: string; failure: Failure | null }> {
  const markers = await markersLeft(folder, work);
  // A binary file, or one that a side has deleted, has no markers to show that nobody has decided about it.
  const { conflicted = {} } = folder.notes;
  const undecided = (await readStatus(folder.git)).unmerged.filter((path) => conflicted[path] === folder.stamp(path));
  if (markers.length > 0 || undecided.length > 0) {
    const head = (await folder.git.commitOf(`refs/heads/${request.branch}`)) ?? work.ours;
    const failure =
      markers.length > 0
        ? refusal("git grep", "finds conflict markers", markers.join("\n").slice(0, 4000))
        : refusal("git status", "shows conflicts that nobody has touched", undecided.join("\n").slice(0, 4000));
    return { head, failure };
  }
  await stageWork(folder);
  const committed = await commitWork(folder, { ...request, message: work.message });
  if (committed.failure || (await mergeState(folder, work)) === "committed") return committed;
  return { ...committed, failure: refusal("git log", "shows that the merge was aborted; it has been started again") };
}
