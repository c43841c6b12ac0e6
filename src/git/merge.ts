import type { Merge } from "../core/stack.ts";
import { effect } from "../system/effect.ts";
import { type Git, GitError, splitRecords } from "./git.ts";
import { signsCommits } from "./readiness.ts";

export interface Merged {
  /** With `conflicts`, it has markers. */
  tree: string;
  conflicts: string[];
}

/** The same content must give the same commit, which is how a worktree is known to hold nothing unsaved. */
const FIXED_IDENTITY = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "Towline"],
    [`GIT_${role}_EMAIL`, "towline@localhost"],
    [`GIT_${role}_DATE`, "2000-01-01T00:00:00Z"],
  ]),
);

function commitTree(
  git: Git,
  tree: string,
  parents: readonly string[],
  message: string,
  flags: string[],
): Promise<string> {
  const args = ["commit-tree", ...flags, ...parents.flatMap((parent) => ["-p", parent]), `${tree}^{tree}`];
  return git.text(args, { input: `${message.trimEnd()}\n` });
}

/** A commit that is on no branch. `tree` may be a commit, whose tree is then meant. */
export function scratchCommit(
  git: Git,
  tree: string,
  parents: readonly string[],
  message = "Scratch",
): Promise<string> {
  return commitTree(git.with(FIXED_IDENTITY), tree, parents, message, []);
}

/** A commit in the user's name, signed if theirs are. */
export async function makeCommit(git: Git, tree: string, parents: readonly string[], message: string): Promise<string> {
  return commitTree(git, tree, parents, message, (await signsCommits(git)) ? ["-S"] : []);
}

/**
 * Merges with no checkout. Git 2.38 cannot be told the merge base, so each side stands in as a child of it:
 *
 *     base ─┬─ ours'
 *           └─ theirs'
 */
export async function merge(git: Git, { base, ours, theirs }: Merge): Promise<Merged> {
  const sides = await Promise.all([ours, theirs].map((side) => (base ? scratchCommit(git, side, [base]) : side)));
  const args = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ...sides];
  const result = await git.run(args);
  const [tree, ...conflicts] = splitRecords(result.stdout);
  // Exit code 1 means a conflict, or a bad commit when no tree is printed.
  if (!tree || result.code > 1) throw new GitError(args, result);
  // A folder's rename can conflict with no file to show for it.
  return { tree, conflicts: result.code === 1 && conflicts.length === 0 ? ["."] : conflicts };
}

export function keptRef(commit: string): string {
  return `refs/towline/kept/${commit}`;
}

/** Gives a commit of Towline's own making a ref, so that nothing in the mirror is ever unreachable. */
export async function keep(mirror: Git, commit: string): Promise<string> {
  await effect("mirror.keep", () => mirror.text(["update-ref", keptRef(commit), commit]));
  return commit;
}
