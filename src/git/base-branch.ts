import { lstatSync, type Stats } from "node:fs";
import { dirname, join } from "node:path";
import type { Base } from "../core/plan.ts";
import { copyRef } from "./delivery.ts";
import { Git } from "./git.ts";
import { fetchedRef } from "./remote.ts";
import { passiveStatus } from "./status.ts";

/** The checkout that has the branch, if any does. */
export async function checkoutOf(repository: Git, branch: string): Promise<Git | undefined> {
  const records = await repository.records(["worktree", "list", "--porcelain", "-z"]);
  const at = records.indexOf(`branch refs/heads/${branch}`);
  const path = records.slice(0, Math.max(at, 0)).findLast((record) => record.startsWith("worktree "));
  return path === undefined ? undefined : new Git(path.slice("worktree ".length), repository.envWithoutGitDir);
}

/** The user's uncommitted and ignored files that a change would overwrite. */
export async function filesInTheWay(checkout: Git, mirror: Git, from: string, to: string): Promise<string[]> {
  const names = (filter: string): Promise<string[]> =>
    mirror.records(["diff-tree", "-r", "-z", "--name-only", "--no-renames", `--diff-filter=${filter}`, from, to]);
  const [added, others] = await Promise.all([names("A"), names("a")]);
  const status = await passiveStatus(checkout);
  const edited = new Set([...status.changed, ...status.unmerged]);
  const replaced = new Set(others);
  const stat = (path: string): Stats | undefined => {
    try {
      return lstatSync(join(checkout.cwd, path));
    } catch {
      return undefined;
    }
  };
  const blocker = (path: string): string | undefined => {
    const found = stat(path);
    if (found) return found.isDirectory() ? undefined : path;
    return dirname(path) === "." ? undefined : blocker(dirname(path));
  };
  // Git itself replaces a tracked file that becomes a folder, and the reverse.
  const isOwnFolder = (path: string): boolean =>
    stat(path)?.isDirectory() === true && !others.some((other) => other.startsWith(`${path}/`));
  const blockers = added
    .flatMap((path) => (isOwnFolder(path) ? path : (blocker(path) ?? [])))
    .filter((path) => !replaced.has(path));
  return [...new Set([...[...others, ...added].filter((path) => edited.has(path)), ...blockers])];
}

/**
 * Moves a branch forward, and says whether it could: not if it is no longer at `from`. Where it is checked out, git
 * keeps the user's unrelated edits and refuses to overwrite any other.
 */
export async function advanceBranch(
  repository: Git,
  mirror: Git,
  branch: string,
  { from, to }: { from: string; to: string },
): Promise<boolean> {
  const ref = `refs/heads/${branch}`;
  await repository.fetch(mirror.cwd, [to]);
  const checkout = await checkoutOf(repository, branch);
  if ((await repository.commitOf(ref)) !== from) return false;
  // Neither goes backward, so a commit that comes at this very moment is refused too.
  if (checkout) {
    const exactly = ["--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-squash", "--no-verify-signatures"];
    await checkout.text(["-c", "gc.auto=0", "-c", "maintenance.auto=false", "merge", "--quiet", ...exactly, to]);
  } else await copyRef(repository, mirror, to, ref);
  return repository.isAncestor(to, ref);
}

/** Where a base is now, if it is a branch. Nothing lands in a tag or a commit. One that publishes is the forge's. */
export async function tipOfBase(
  repository: Git,
  { name, forge }: Pick<Base, "name" | "forge">,
): Promise<{ commit: string; isLocal: boolean } | undefined> {
  if (forge?.pullRequests) {
    const commit = await repository.commitOf(fetchedRef(forge, name));
    return commit ? { commit, isLocal: false } : undefined;
  }
  for (const prefix of name === "HEAD" ? [] : ["heads", "remotes/origin", "remotes"]) {
    const commit = await repository.commitOf(`refs/${prefix}/${name}`);
    if (commit) return { commit, isLocal: prefix === "heads" };
  }
  return undefined;
}
