import { wantsReplicas } from "../../core/replica.ts";
import type { Conflict } from "../../core/stack.ts";
import { commitMessageOf, shortIdOf, type Task, type TaskChange } from "../../core/task.ts";
import { listOf } from "../../core/text.ts";
import { treeOf } from "../../git/history.ts";
import { keepJoin, resolutionOf } from "../../git/join.ts";
import { keep, makeCommit } from "../../git/merge.ts";
import type { Store } from "../../store/store.ts";
import { moveTask } from "../../store/transitions.ts";
import type { Site } from "../controller.ts";
import { type Footing, takeFooting, workOf } from "./move.ts";

/** What a task stands on once its conflict has been resolved as the commit `resolved`. */
export async function footingAfter(
  { mirror }: Site,
  task: Task,
  conflict: Conflict,
  resolved: string,
): Promise<Footing | null> {
  const { theirs } = conflict;
  const title = commitMessageOf(task, "work");
  if (conflict.kind === "join") {
    const tree = await resolutionOf(mirror, conflict, resolved);
    const parent = await keepJoin(mirror, conflict.heads, tree, mergeMessage(task, conflict));
    if (task.head !== null || wantsReplicas(task) || tree === (await treeOf(mirror, resolved))) return null;
    // The worker has begun on the task as well. That is no part of a join that other tasks share.
    const head = await keep(mirror, await makeCommit(mirror, resolved, [parent], title));
    return { parent, builtOn: {}, work: await workOf(mirror, parent, head) };
  }
  const { parent, builtOn } = conflict.kind === "restack" ? { parent: theirs, builtOn: conflict.builtOn } : task;
  const isRebase = conflict.kind === "restack" && task.spec.settings.restack === "rebase";
  const head = isRebase ? await keep(mirror, await makeCommit(mirror, resolved, [theirs], title)) : resolved;
  return { parent: parent ?? theirs, builtOn, work: await workOf(mirror, parent ?? theirs, head) };
}

export function mergeMessage(task: Task, { kind, tasks }: Conflict): string {
  const names = listOf(tasks.map(shortIdOf), 20);
  if (kind === "join") return `Join ${names}`;
  return kind === "restack"
    ? `Merge ${names || "the base"} into ${task.branch}`
    : `Merge the commits on ${task.branch}`;
}

/** The task goes back to what it was about to do. Without a `footing`, it finds its join again, now resolved. */
export function leaveConflict(store: Store, task: Task, conflict: Conflict, footing: Footing | null): void {
  const next = conflict.kind === "restack" ? { ...conflict.after, restack: undefined } : conflict.after;
  const change: TaskChange = {
    status: "working",
    conflict: null,
    next,
    repairsUsed: 0,
    interruptions: 0,
    retries: null,
  };
  const text = `resolved ${listOf(conflict.files)}`;
  if (footing) takeFooting(store, task, { ...footing, text }, change);
  else moveTask(store, task, change, text);
}
