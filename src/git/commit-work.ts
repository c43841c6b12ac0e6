import { existsSync } from "node:fs";
import type { Failure } from "../core/task.ts";
import { stageWork } from "./setup-output.ts";
import { nestedRepositories, readStatus } from "./status.ts";
import { submoduleWork } from "./submodules.ts";
import type { WorktreeFolder } from "./worktree.ts";

export interface CommitRequest {
  branch: string;
  parent: string;
  /** The task's last collected head, or its parent. */
  start: string;
  message: string;
  /** Runs git as a job, with the repository's hooks and signing. */
  runJob(args: string[], stdin?: string): Promise<Failure | undefined>;
}

function refusal(problem: string, excerpt: string): Failure {
  return { kind: "commit", command: "git status", problem, excerpt, log: null };
}

/** Brings all of a worker's work onto the task's branch. With a failure, the rest is left as it is for a repair. */
export async function commitWork(
  folder: WorktreeFolder,
  request: CommitRequest,
): Promise<{ head: string; failure: Failure | null }> {
  const { git } = folder;
  const ref = `refs/heads/${request.branch}`;
  const failure = (await gather(folder, request)) ?? null;
  const head = await git.commitOf(ref);
  if (!head) await git.text(["update-ref", ref, request.start]);
  return { head: head ?? request.start, failure };
}

async function gather(folder: WorktreeFolder, request: CommitRequest): Promise<Failure | undefined> {
  const { git } = folder;
  const status = await readStatus(git);
  if (
    status.unmerged.length > 0 ||
    ["rebase-merge", "rebase-apply"].some((name) => existsSync(folder.file(`.git/${name}`)))
  ) {
    return refusal("shows a merge or rebase that was left unfinished", status.unmerged.join("\n"));
  }
  const nested = nestedRepositories(status);
  if (nested.length > 0)
    return refusal("shows a nested repository, whose files cannot be committed", nested.join("\n"));
  const stayed = status.branch === request.branch && status.head === request.start;
  const inSubmodules = (!stayed || existsSync(folder.file(".gitmodules"))) && (await submoduleWork(git));
  if (inSubmodules) return refusal("shows work inside a submodule, which a task cannot deliver", inSubmodules);

  const committed = await commitFiles(folder, request);
  if (committed.failure) return committed.failure;
  if (stayed && committed.made) return undefined;
  const failure = await returnToBranch(folder, request, status.branch === request.branch);
  if (failure || !(await committedIncluded(folder, request.start))) return failure;
  await git.text(["reset", "--quiet", "--soft", request.start]);
  return (await commitFiles(folder, request)).failure;
}

async function commitFiles(
  folder: WorktreeFolder,
  request: CommitRequest,
): Promise<{ made: boolean; failure?: Failure }> {
  await stageWork(folder);
  const staged = (await folder.git.ask(["diff", "--cached", "--quiet", "--no-ext-diff"])) === undefined;
  if (!staged && !existsSync(folder.file(".git/MERGE_HEAD"))) return { made: false };
  return { made: true, failure: await request.runJob(["commit", "--cleanup=whitespace", "--file=-"], request.message) };
}

/** A worker may have switched branch, or rewritten the parent. Where two of its own lines clash, the later wins. */
async function returnToBranch(
  { git }: WorktreeFolder,
  request: CommitRequest,
  onBranch: boolean,
): Promise<Failure | undefined> {
  const { branch, parent, start } = request;
  const tips = onBranch ? [parent] : [(await git.commitOf(`refs/heads/${branch}`)) ?? start, parent];
  for (const tip of tips) {
    if (await git.isAncestor(tip, "HEAD")) continue;
    const failure = await request.runJob(["merge", "--ff", "--no-edit", "--allow-unrelated-histories", "-Xours", tip]);
    if (failure) return failure;
  }
  let head = await git.text(["rev-parse", "HEAD"]);
  if (head === parent) {
    // It did all its work on another branch, and came back without it.
    const beyond = ["for-each-ref", "--sort=-committerdate", "--format=%(objectname)", `--contains=${parent}`];
    const { stdout } = await git.run([...beyond, "--no-merged=HEAD", "refs/heads"]);
    const bases = await git.lines(["for-each-ref", "--format=%(objectname)", "refs/remotes"]);
    head = stdout.split("\n").find((tip) => tip && !bases.includes(tip)) ?? head;
  }
  await git.text(["checkout", "--quiet", "-B", branch, head]);
  return undefined;
}

/** Whether the worker forced a copied file, such as `.env`, into a commit. Its commits are then folded into one. */
async function committedIncluded({ git, notes }: WorktreeFolder, start: string): Promise<boolean> {
  const paths = Object.keys(notes.included);
  if (paths.length === 0) return false;
  const input = `${start}..HEAD\n--\n${paths.join("\n")}\n`;
  return (await git.text(["--literal-pathspecs", "rev-list", "-1", "--full-history", "--stdin"], { input })) !== "";
}
