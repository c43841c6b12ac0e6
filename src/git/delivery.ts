import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Git, GitError } from "./git.ts";

/** A branch of the user's that stands where a task's branch must go. */
export interface BranchClash {
  branch: string;
  /** It is the task's own branch, with commits from someone else. */
  moved: boolean;
  commit: string;
}

export type BranchCopy = { outcome: "copied" | "checked-out" } | { outcome: "clash"; clash: BranchClash };

/** The branch, or one that makes its name impossible: `a/b` cannot stand beside `a` or `a/b/c`. */
async function occupant(repository: Git, branch: string): Promise<{ branch: string; commit: string } | undefined> {
  const parts = branch.split("/");
  // A plain pattern also matches all that is below it. One with a wildcard does not.
  const above = parts.slice(1).map((_, index) =>
    parts
      .slice(0, index + 1)
      .join("/")
      .replace(/^./, "[$&]"),
  );
  const patterns = [branch, ...above].map((name) => `refs/heads/${name}`);
  const [line] = await repository.lines([
    "for-each-ref",
    "--count=1",
    "--format=%(objectname) %(refname:lstrip=2)",
    ...patterns,
  ]);
  const [commit, name] = line?.split(" ") ?? [];
  return commit && name ? { branch: name, commit } : undefined;
}

/** `ours` are the commits at which Towline may have left the branch. */
function branchClashOf(
  found: { branch: string; commit: string } | undefined,
  branch: string,
  ours: readonly string[],
): BranchClash | undefined {
  if (!found || (found.branch === branch && ours.includes(found.commit))) return undefined;
  return { ...found, moved: found.branch === branch && ours.length > 0 };
}

export async function findClash(
  repository: Git,
  branch: string,
  ours: readonly string[],
): Promise<BranchClash | undefined> {
  return branchClashOf(await occupant(repository, branch), branch, ours);
}

/** Puts the branch at `head` in the user's repository, and reads it back. */
export async function copyBranch(
  repository: Git,
  mirror: Git,
  branch: string,
  head: string,
  ours: readonly string[],
): Promise<BranchCopy> {
  const found = await occupant(repository, branch);
  if (found?.branch === branch && found.commit === head) return { outcome: "copied" };
  const clash = branchClashOf(found, branch, ours);
  if (clash) return { outcome: "clash", clash };

  const replaced = found && !(await mirror.isAncestor(found.commit, head)) ? found.commit : undefined;
  if (replaced) await repository.text(["update-ref", `refs/towline/replaced/${replaced}`, replaced]);
  try {
    // Unlike `update-ref`, a fetch refuses a branch that is checked out or being rebased, in any checkout.
    await copyRef(repository, mirror, head, `refs/heads/${branch}`, { force: replaced !== undefined });
    return { outcome: "copied" };
  } catch (error) {
    if (error instanceof GitError && /refusing to fetch into/i.test(error.result.stderr))
      return { outcome: "checked-out" };
    throw error;
  }
}

export async function copyRef(
  repository: Git,
  mirror: Git,
  commit: string,
  ref: string,
  { force = false } = {},
): Promise<void> {
  await repository.fetch(mirror.cwd, [`${force ? "+" : ""}${commit}:${ref}`]);
  if ((await readRef(repository, ref)) !== commit) throw new Error(`${ref} did not arrive in ${repository.cwd}`);
}

/** The commit of each branch that lies beside one of these, themselves included. */
export async function branchesBeside(repository: Git, branches: readonly string[]): Promise<Map<string, string>> {
  const folders = new Set(branches.map((branch) => dirname(`refs/heads/${branch}`)));
  const patterns = folders.size > 100 ? ["refs/heads"] : [...folders];
  const lines = await repository.lines(["for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", ...patterns]);
  return new Map(lines.map((line) => [line.slice(0, line.indexOf(" ")), line.slice(line.indexOf(" ") + 1)]));
}

/** Git writes a ref that has moved to a file of its own, and packs it only later. */
function refFile(gitDir: string, ref: string): string | undefined {
  try {
    return /^[0-9a-f]{40,}$/m.exec(readFileSync(join(gitDir, ref), "utf8"))?.[0];
  } catch {
    return undefined;
  }
}

/** Reads a branch with no process, if that can be done. */
export function looseRef(gitDir: string, branch: string): string | undefined {
  return refFile(gitDir, `refs/heads/${branch}`);
}

/** For a ref that has just been fetched into a mirror or the user's repository. It seldom needs a process. */
export async function readRef(git: Git, ref: string): Promise<string | undefined> {
  return refFile(git.cwd, ref) ?? (await git.commitOf(ref));
}
