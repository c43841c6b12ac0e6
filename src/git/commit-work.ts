import { existsSync, readdirSync } from "node:fs";
import type { Failure } from "../core/cause.ts";
import { looseRef } from "./delivery.ts";
import type { Git } from "./git.ts";
import { stageWork } from "./setup-output.ts";
import { nestedRepositories, REBASE_FOLDERS, readStatus } from "./status.ts";
import { hasSubmodules, workBehindLinks } from "./submodules.ts";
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

const MERGE = ["merge", "--ff", "--commit", "--no-edit", "--no-verify-signatures", "--allow-unrelated-histories"];

/** Why work is not committed, with the command that shows it to the worker. */
export function refusal(command: string, problem: string, excerpt = ""): Failure {
  return { kind: "commit", command, problem, excerpt, log: null };
}

/** Brings all of a worker's work onto the task's branch. With a failure, the rest is left as it is for a repair. */
export async function commitWork(
  folder: WorktreeFolder,
  request: CommitRequest,
): Promise<{ head: string; failure: Failure | null }> {
  const { git } = folder;
  const ref = `refs/heads/${request.branch}`;
  const failure = (await gather(folder, request)) ?? null;
  const head = looseRef(folder.file(".git"), request.branch) ?? (await git.commitOf(ref));
  if (!head) await git.text(["update-ref", ref, request.start]);
  return { head: head ?? request.start, failure };
}

async function gather(folder: WorktreeFolder, request: CommitRequest): Promise<Failure | undefined> {
  const { git } = folder;
  const status = await readStatus(git);
  if (status.unmerged.length > 0 || REBASE_FOLDERS.some((name) => existsSync(folder.file(`.git/${name}`)))) {
    return refusal("git status", "shows a merge or rebase that was left unfinished", status.unmerged.join("\n"));
  }
  const stayed = status.branch === request.branch && status.head === request.start;
  const mayHaveLinks = !stayed || status.links.length > 0 || hasSubmodules(git);
  const linked = mayHaveLinks ? await workBehindLinks(folder) : { nested: [], submodules: [] };
  const nested = [...nestedRepositories(status), ...linked.nested];
  if (nested.length > 0)
    return refusal("git status", "shows a nested repository, whose files cannot be committed", nested.join("\n"));
  if (linked.submodules.length > 0)
    return refusal(
      "git status",
      "shows work inside a submodule, which a task cannot deliver",
      linked.submodules.join("\n"),
    );

  const committed = await commitFiles(folder, request);
  if (committed.failure) return committed.failure;
  if (!status.head && !committed.made) await git.text(["checkout", "--quiet", "--detach", await tipOf(git, request)]);
  if (!stayed || !committed.made) {
    const failure = await returnToBranch(folder, request, status.branch === request.branch);
    if (failure) return failure;
  }
  const aside = await branchesAside(folder, request);
  if (aside.length === 0) return dropIncluded(folder, request);
  // Only the worker knows whether that is part of its work or an experiment.
  const problem = "shows commits that are not on the task's branch; merge or delete each of these branches";
  return refusal("git branch --no-merged", problem, aside.join("\n"));
}

async function branchesAside(folder: WorktreeFolder, { parent }: CommitRequest): Promise<string[]> {
  const { git } = folder;
  if (readdirSync(folder.file(".git/refs/heads")).join() === "towline") return [];
  const format = "--format=%(objectname) %(refname:lstrip=2)";
  const bases = await remoteTips(git);
  const branches = await git.lines(["for-each-ref", format, "--no-merged=HEAD", `--no-merged=${parent}`, "refs/heads"]);
  return branches
    .filter((line) => !bases.some((base) => line.startsWith(base)))
    .map((line) => line.slice(line.indexOf(" ") + 1));
}

function remoteTips(git: Git): Promise<string[]> {
  return git.lines(["for-each-ref", "--format=%(objectname)", "refs/remotes"]);
}

async function tipOf(git: Git, { branch, start }: CommitRequest): Promise<string> {
  return (await git.commitOf(`refs/heads/${branch}`)) ?? start;
}

async function commitFiles(
  folder: WorktreeFolder,
  request: CommitRequest,
): Promise<{ made: boolean; failure?: Failure }> {
  await stageWork(folder);
  const diff = ["diff", "--cached", "--quiet", "--no-ext-diff", "--ignore-submodules=none"];
  const staged = (await folder.git.ask(diff)) === undefined;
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
  const tips = onBranch ? [parent] : [await tipOf(git, request), parent];
  for (const tip of tips) {
    if (await git.isAncestor(tip, "HEAD")) continue;
    // An amended commit holds the original already, and merging that would bring back what the worker took out.
    const strategy = (await wasAmended(git, tip)) ? "--strategy=ours" : "-Xours";
    const failure = await request.runJob([...MERGE, strategy, `--message=${request.message}`, tip]);
    if (failure) return failure;
  }
  let head = await git.text(["rev-parse", "HEAD"]);
  if (head === start) {
    // It did all its work on another branch, and came back without it.
    const beyond = ["for-each-ref", "--sort=-committerdate", "--format=%(objectname)", `--contains=${start}`];
    const { stdout } = await git.run([...beyond, "--no-merged=HEAD", "refs/heads"]);
    const bases = await remoteTips(git);
    head = stdout.split("\n").find((tip) => tip && !bases.includes(tip)) ?? head;
  }
  await git.text(["checkout", "--quiet", "-B", branch, head]);
  return undefined;
}

/** Whether HEAD went from `commit` to an amended one, and has since moved by commits alone. */
async function wasAmended(git: Git, commit: string): Promise<boolean> {
  const moves = await git.lines(["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "HEAD", "--"]);
  const last = moves.findIndex((move) => move.startsWith(commit));
  const since = moves.slice(0, Math.max(last, 0)).map((move) => move.slice(commit.length + 1));
  return since.every((move) => move.startsWith("commit")) && since.at(-1)?.startsWith("commit (amend)") === true;
}

/** A worker may have forced a copied file, such as `.env`, into a commit. Its commits are then folded into one. */
async function dropIncluded(folder: WorktreeFolder, request: CommitRequest): Promise<Failure | undefined> {
  const { git } = folder;
  const { parent, start } = request;
  const paths = Object.keys(folder.notes.included);
  const holdsOne = async (tip: string): Promise<boolean> => {
    const input = `${parent}..${tip}\n--\n${paths.join("\n")}\n`;
    return (await git.text(["--literal-pathspecs", "rev-list", "-1", "--full-history", "--stdin"], { input })) !== "";
  };
  if (paths.length === 0 || !(await holdsOne("HEAD"))) return undefined;
  // An attempt that ended in a refusal was collected as it stood.
  const isSound = (await git.isAncestor(parent, start)) && !(await holdsOne(start));
  await git.text(["reset", "--quiet", "--soft", isSound ? start : parent]);
  return (await commitFiles(folder, request)).failure;
}
