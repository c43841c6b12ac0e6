// The branches and refs that Towline has added to a user's repository.
import type { Git } from "./git.ts";

export interface OwnRef {
  ref: string;
  commit: string;
  isCheckedOut: boolean;
  /** One of the user's own branches or tags contains its commit. */
  isContained: boolean;
}

const DEFAULT_BRANCH = /^towline\/[^/]+\/[^/]+$/;

/** `branches` are those that the home knows of. One with the default name counts even when the home is gone. */
export async function ownRefs(repository: Git, branches: ReadonlySet<string>): Promise<OwnRef[]> {
  const format =
    "--format=%(refname) %(objectname) %(if)%(symref)%(then)link%(else)%(objecttype)%(end) %(worktreepath)";
  const all = (await repository.lines(["for-each-ref", format])).flatMap((line) => {
    const [ref = "", commit = "", type, checkout] = line.split(" ");
    return type === "commit" || type === "tag" ? { ref, commit, isCheckedOut: Boolean(checkout) } : [];
  });
  const isTaskBranch = (ref: string): boolean => {
    const branch = /^refs\/(?:heads|remotes\/[^/]+)\/(.+)/.exec(ref)?.[1] ?? "";
    return branches.has(branch) || DEFAULT_BRANCH.test(branch);
  };
  const own = all.filter(
    ({ ref }) => ref.startsWith("refs/towline/") || (ref.startsWith("refs/heads/") && isTaskBranch(ref)),
  );
  if (own.length === 0) return [];
  // A task's branch on a remote keeps nothing for long, since it goes when its pull request is closed.
  const users = all.filter(({ ref }) => /^refs\/(heads|tags|remotes)\//.test(ref) && !isTaskBranch(ref));
  const input = [...own.map(({ commit }) => `${commit}\n`), ...users.map(({ commit }) => `^${commit}\n`)].join("");
  const alone = new Set((await repository.text(["rev-list", "--stdin"], { input })).split("\n"));
  return own.map((each) => ({ ...each, isContained: !alone.has(each.commit) }));
}

/** Removes all, or none if one has moved since it was read. */
export async function removeRefs(repository: Git, refs: readonly OwnRef[]): Promise<void> {
  if (refs.length === 0) return;
  const input = refs.map(({ ref, commit }) => `delete ${ref} ${commit}\n`).join("");
  await repository.text(["update-ref", "--stdin"], { input });
}
