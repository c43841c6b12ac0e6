import { displaced } from "../core/decide.ts";
import { explainBlock } from "../core/explain.ts";
import { hasFailed } from "../core/replica.ts";
import { isClosed, releasesDependents, type Task, type TaskChange, transition } from "../core/task.ts";
import { forgetFailedCombinations } from "./combinations.ts";
import { hasUnmetNeed } from "./edges.ts";
import { recordEvent } from "./events.ts";
import { plans } from "./plans.ts";
import type { Store } from "./store.ts";
import { dependentsOf, hasUnfinishedTask, tasks, tasksWithStatus } from "./tasks.ts";

/** Changes a task, and brings it and its dependents in line with their needs. `text` goes into the history. */
export function moveTask(store: Store, task: Task, change: TaskChange, text?: string): Task {
  const after = transition(task, change, store.now());
  const { status, since, next, block, wait, clash, landingDoubt } = after;
  tasks.update(store, task.id, {
    ...change,
    status,
    since,
    block,
    wait,
    clash,
    landingDoubt,
    ...(next !== task.next && { next }),
  });
  const said = text ?? (block ? explainBlock(task.id, block).reason : undefined);
  // A replica that fails needs nobody, and one that has served its purpose was not cancelled by anybody.
  const kind = hasFailed(after) ? "warning" : after.fate ? "note" : status;
  if (said !== undefined) recordEvent(store, { plan: task.plan, task: task.id, kind, text: said });
  const hasNewMark = (after.landed ?? after.head) !== (task.landed ?? task.head);
  const isGivenUp = isClosed(status) && after.landed === null;
  if (hasNewMark || isGivenUp) displaceDescendants(store, after);
  if (releasesDependents(task) !== releasesDependents(after) || after.landed !== task.landed) {
    for (const dependent of dependentsOf(store, task.id)) refreshReadiness(store, dependent);
  }
  // It may come back with the same head, and its clash must then be found again.
  if (task.clash && !clash) forgetFailedCombinations(store, task.plan);
  if (isClosed(task.status) !== isClosed(status)) refreshCompletion(store, task.plan);
  return refreshReadiness(store, after);
}

export function refreshReadiness(store: Store, task: Task): Task {
  if ((task.status !== "waiting" && task.status !== "ready") || task.wait) return task;
  const status = hasUnmetNeed(store, task.id) ? "waiting" : "ready";
  return status === task.status ? task : moveTask(store, task, { status });
}

/**
 * What was verified on top of a task is so no longer. They are all set waiting first, so that none
 * starts out of turn.
 */
export function displaceDescendants(store: Store, { id }: Task): void {
  const rests = `(status = 'delivered' OR block ->> '$.cause.kind' = 'inherited')`;
  const sql = `WHERE id IN (WITH RECURSIVE above (id) AS (SELECT ? UNION
      SELECT task FROM edges JOIN above ON need = above.id JOIN tasks ON tasks.id = task WHERE edges.parent AND ${rests})
    SELECT id FROM above) AND id != ?`;
  const found = tasks.all(store, sql, id, id);
  for (const task of found) {
    const { status, since, next, block, clash } = transition(task, displaced(task), store.now());
    tasks.update(store, task.id, { status, since, next, block, clash });
  }
  for (const task of found) for (const dependent of dependentsOf(store, task.id)) refreshReadiness(store, dependent);
}

/** A plan is completed for as long as all its tasks are closed. */
export function refreshCompletion(store: Store, id: string): void {
  const { status, stop } = plans.get(store, id);
  if (status !== "active" && status !== "stopped" && status !== "completed") return;
  const isOpen = hasUnfinishedTask(store, id) || tasksWithStatus(store, id, "delivered", 1).length > 0;
  plans.update(store, id, { status: isOpen ? (stop ? "stopped" : "active") : "completed" });
}
