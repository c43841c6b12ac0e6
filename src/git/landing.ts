import type { Lander, LandingStep } from "../core/landing.ts";
import type { Git } from "./git.ts";
import { treeOf } from "./history.ts";
import { makeCommit, merge, scratchCommit } from "./merge.ts";

export type Landed = { to: string; steps: LandingStep[] } | { conflict: { task: string; files: string[] } };

export interface LandingOptions {
  squash: boolean;
  /** The commits are only looked at, and need neither the user's name nor a signature. */
  scratch?: boolean;
}

/**
 * The commits that bring the tasks into the base, one after the other. Each task adds its own change alone, from its
 * parent to its head. A task that stands right on the base needs no merge commit.
 *
 *     from ── a ── b ──┬── merge
 *             └─── c ──┘
 */
export async function buildLanding(
  git: Git,
  from: string,
  tasks: readonly Lander[],
  { squash, scratch }: LandingOptions,
): Promise<Landed> {
  const commit = scratch ? scratchCommit : makeCommit;
  // A squash follows the merges too, since only they know which tasks have come in with a join.
  const mergeCommit = squash ? scratchCommit : commit;
  let [merged, to] = [from, from];
  const steps: LandingStep[] = [];
  for (const [index, task] of tasks.entries()) {
    const next = await mergeTask(git, merged, task, tasks.slice(index + 1), mergeCommit);
    if (typeof next !== "string") return { conflict: { task: task.id, files: next } };
    merged = next;
    if (!squash) to = merged;
    else if ((await treeOf(git, merged)) !== (await treeOf(git, to)))
      to = await commit(git, merged, [to], task.message);
    steps.push({ task: task.id, head: task.head, commit: to });
  }
  return { to, steps };
}

/** The new tip, or the files that conflict. */
async function mergeTask(
  git: Git,
  tip: string,
  { parent, head, reverted, message }: Lander,
  later: readonly Lander[],
  commit: typeof makeCommit,
): Promise<string | string[]> {
  if (tip === parent) return head;
  const isHeld = await git.isAncestor(head, tip);
  if (isHeld && !reverted) return tip;
  const { tree, conflicts } = await merge(git, { base: parent, ours: tip, theirs: head });
  if (conflicts.length === 0) return advance(git, tip, isHeld ? [] : [head], tree, message, commit);

  for (const join of new Set(later.filter(({ onJoin }) => onJoin).map((task) => task.parent))) {
    if (isHeld || !(await git.isAncestor(head, join))) continue;
    const resolved = await merge(git, { base: null, ours: tip, theirs: join });
    if (resolved.conflicts.length === 0) return advance(git, tip, [join], resolved.tree, message, commit);
  }
  return conflicts;
}

async function advance(
  git: Git,
  tip: string,
  [other]: string[],
  tree: string,
  message: string,
  commit: typeof makeCommit,
): Promise<string> {
  if (!other) return commit(git, tree, [tip], message);
  const isForward = (await git.isAncestor(tip, other)) && tree === (await treeOf(git, other));
  return isForward ? other : commit(git, tree, [tip, other], message);
}
