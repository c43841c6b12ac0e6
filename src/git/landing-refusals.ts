import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { TowlineError } from "../core/errors.ts";
import type { Base, Project } from "../core/plan.ts";
import { listOf, shellWord } from "../core/text.ts";
import { readIfPresent } from "../system/files.ts";
import { checkoutOf, filesInTheWay } from "./base-branch.ts";
import type { Git } from "./git.ts";
import { holdsAll } from "./history.ts";
import { REBASE_FOLDERS } from "./status.ts";

/** By the ref that a checkout has meanwhile. */
const UNDER_WAY = { MERGE_HEAD: "merge", CHERRY_PICK_HEAD: "cherry-pick", REVERT_HEAD: "revert" };

export async function refuseIfInTheWay(
  repository: Git,
  mirror: Git,
  branch: string,
  from: string,
  to: string,
): Promise<void> {
  const checkout = await checkoutOf(repository, branch);
  await refuseIfBusy(repository, checkout, branch);
  const files = checkout ? await filesInTheWay(checkout, mirror, from, to) : [];
  if (!checkout || files.length === 0) return;
  const stash = ["git", "-C", checkout.cwd, "--literal-pathspecs", "stash", "push", "--all", "--", ...files];
  throw new TowlineError(
    "refused",
    `Nothing was landed: it would overwrite your uncommitted ${listOf(files, 20)} in ${checkout.cwd}. Commit or stash that, and land again.`,
    stash.map(shellWord).join(" "),
  );
}

async function refuseIfBusy(repository: Git, checkout: Git | undefined, branch: string): Promise<void> {
  const refuse = (why: string, fix: string): never => {
    throw new TowlineError("refused", `Nothing was landed: ${why}`, fix);
  };
  if (checkout && !existsSync(checkout.cwd))
    refuse(
      `${branch} is checked out in ${checkout.cwd}, which is gone.`,
      `git --git-dir ${shellWord(repository.cwd)} worktree prune`,
    );
  for (const [ref, name] of Object.entries(UNDER_WAY))
    if (checkout && (await checkout.commitOf(ref)))
      refuse(
        `a ${name} is under way in ${branch}. Finish or abort it first.`,
        `git -C ${shellWord(checkout.cwd)} status`,
      );
  // While a branch is being rebased, no checkout is on it.
  const linked = join(repository.cwd, "worktrees");
  const gitDirs = [
    repository.cwd,
    ...(existsSync(linked) ? readdirSync(linked).map((name) => join(linked, name)) : []),
  ];
  const rebased = gitDirs.flatMap((folder) =>
    REBASE_FOLDERS.map((kind) => readIfPresent(join(folder, kind, "head-name"))),
  );
  if (rebased.includes(`refs/heads/${branch}\n`))
    refuse(
      `${branch} is being rebased. Finish or abort that first.`,
      `git --git-dir ${shellWord(repository.cwd)} worktree list`,
    );
}

/** A merge would make the commits that were dropped from the branch its ancestors again. */
export async function refuseIfRewritten(
  git: Git,
  branch: string,
  tip: string,
  foots: readonly string[],
  fix: string,
): Promise<void> {
  if (await holdsAll(git, tip, foots)) return;
  const why = `${branch} has been rewritten since the tasks were built on it, and a merge would bring its old commits back`;
  throw new TowlineError("refused", `Nothing was landed: ${why}. A squash takes the tasks' changes alone.`, fix);
}

export function notLocal({ name, plan }: Base, { root }: Project): TowlineError {
  return new TowlineError(
    "refused",
    `The base "${name}" is not a local branch in ${root}, so there is nothing to land in. Make the branch, or merge refs/towline/combined/${plan} yourself.`,
    `git -C ${shellWord(root)} branch --all`,
  );
}
