import { explainCause } from "../core/explain.ts";
import { isDelivered, type Task, type TaskChange, type TaskStatus, transition } from "../core/task.ts";
import { hasUnmetNeed } from "./edges.ts";
import { recordEvent } from "./events.ts";
import type { Store, Value } from "./store.ts";
import { Table } from "./table.ts";

export const tasks = new Table<Task>(
  "tasks",
  ["spec", "builtOn", "conflicts", "changes", "next", "block", "wait", "retries", "agent", "raisedBudget"],
  ["held", "awaitsBase", "retriesOff"],
);

export type StatusCounts = Partial<Record<TaskStatus, number>>;

/** Changes a task, and brings it and its dependents in line with their needs. `text` goes into the history. */
export function moveTask(store: Store, task: Task, change: TaskChange, text?: string): Task {
  const after = transition(task, change, store.now());
  tasks.update(store, task.id, { ...change, since: after.since, block: after.block, wait: after.wait });
  const said = text ?? (after.block ? explainCause(task.id, after.block.cause).reason : undefined);
  if (said !== undefined) recordEvent(store, { plan: task.plan, task: task.id, kind: after.status, text: said });
  if (isDelivered(task.status) !== isDelivered(after.status)) {
    for (const dependent of dependentsOf(store, task.id)) refreshReadiness(store, dependent);
  }
  return refreshReadiness(store, after);
}

/** A task that has its parent no longer depends on what becomes of its needs. */
export function refreshReadiness(store: Store, task: Task): Task {
  if ((task.status !== "waiting" && task.status !== "ready") || task.parent !== null || task.wait) return task;
  const status = task.awaitsBase || hasUnmetNeed(store, task.id) ? "waiting" : "ready";
  return status === task.status ? task : moveTask(store, task, { status });
}

function dependentsOf(store: Store, id: string): Task[] {
  return tasks.all(store, "JOIN edges ON edges.task = tasks.id WHERE need = ?", id);
}

/** The task's parents whose heads are no longer the ones that it was built on. */
export function outdatedParents(store: Store, task: Task): Task[] {
  if (task.builtOn.length === 0) return [];
  const sql =
    "JOIN edges ON need = tasks.id WHERE edges.task = ? AND edges.parent AND coalesce(head, '') NOT IN (SELECT value FROM json_each(?))";
  return tasks.all(store, sql, task.id, JSON.stringify(task.builtOn));
}

export function descendantsOf(store: Store, id: string): Task[] {
  const sql = `WHERE id IN (WITH RECURSIVE below (id) AS
      (SELECT task FROM edges WHERE need = ? UNION SELECT task FROM edges JOIN below ON need = below.id)
    SELECT id FROM below) ORDER BY position`;
  return tasks.all(store, sql, id);
}

export function tasksOfPlan(store: Store, plan: string): Task[] {
  return tasks.all(store, "WHERE plan = ? ORDER BY position", plan);
}

export function tasksWithStatus(store: Store, plan: string, status: TaskStatus, limit = -1): Task[] {
  return tasks.all(store, "WHERE plan = ? AND status = ? LIMIT ?", plan, status, limit);
}

export function tasksWithShortId(store: Store, shortId: string): Task[] {
  return tasks.all(store, "WHERE shortId = ?", shortId);
}

/** The order in which tasks start. One whose last host is still being ended is left out. */
export function readyQueue(store: Store, plan: string, limit: number): Task[] {
  const sql = `WHERE plan = ? AND status = 'ready' AND held = 0
    AND NOT EXISTS (SELECT 1 FROM launches WHERE task = tasks.id AND open)
    ORDER BY priority DESC, rank DESC, position LIMIT ?`;
  return tasks.all(store, sql, plan, limit);
}

/**
 * Agent slots in use, by plan. An attempt that is being ended keeps its slot, as do one that may not have ended and a
 * retry that is waiting. A turn that is held for a permit has none.
 */
export function slotsInUse(store: Store): Map<string, number> {
  const rows = store.all<{ plan: string; count: number }>(
    `SELECT plan, count(*) AS count FROM (
       SELECT plan, id FROM tasks WHERE status = 'working' AND plan IN (SELECT id FROM plans WHERE moving)
       UNION SELECT plan, task FROM launches INDEXED BY launches_one_per_worktree WHERE open AND purpose = 'attempt'
       UNION SELECT plan, id FROM tasks INDEXED BY tasks_unknown_writer WHERE block ->> '$.cause.kind' = 'stray'
       UNION SELECT plan, id FROM tasks INDEXED BY tasks_wait WHERE wait IS NOT NULL AND next ->> '$.retry'
       EXCEPT SELECT plan, task FROM questions WHERE suspends
     ) GROUP BY plan`,
  );
  return new Map(rows.map(({ plan, count }) => [plan, count]));
}

export function countByStatus(store: Store, plan: string): StatusCounts {
  const sql = "SELECT status, count(*) AS count FROM tasks WHERE plan = ? GROUP BY status";
  return Object.fromEntries(
    store.all<{ status: string; count: number }>(sql, plan).map((row) => [row.status, row.count]),
  );
}

/** The tasks whose wait is over: its time has come, or the task that it names is delivered. */
export function tasksDue(store: Store, plan: string): Task[] {
  const sql = `INDEXED BY tasks_wait WHERE plan = ? AND wait IS NOT NULL AND (wait ->> '$.until' <= ? OR EXISTS
    (SELECT 1 FROM tasks AS awaited WHERE awaited.id = tasks.wait ->> '$.task' AND awaited.status IN ('delivered', 'landed')))
    ORDER BY since`;
  return tasks.all(store, sql, plan, store.now());
}

export function tasksAwaitingRetry(store: Store, plan: string): Task[] {
  return tasks.all(store, "INDEXED BY tasks_wait WHERE plan = ? AND wait IS NOT NULL AND next ->> '$.retry'", plan);
}

export function hasWaitingRetry(store: Store): boolean {
  return tasks.first(store, "INDEXED BY tasks_wait WHERE wait IS NOT NULL AND next ->> '$.retry'") !== undefined;
}

export function nextWaitEnd(store: Store, plan: string): number | null {
  const sql =
    "SELECT min(wait ->> '$.until') AS at FROM tasks INDEXED BY tasks_wait WHERE plan = ? AND wait IS NOT NULL";
  return store.all<{ at: number | null }>(sql, plan)[0]?.at ?? null;
}

export function tasksWaitingOn(store: Store, account: string): Task[] {
  return tasks.all(store, "INDEXED BY tasks_wait WHERE wait IS NOT NULL AND wait ->> '$.account' = ?", account);
}

export function accountsAwaitedBy(store: Store, plan: string): string[] {
  const sql =
    "SELECT DISTINCT wait ->> '$.account' AS id FROM tasks INDEXED BY tasks_wait WHERE plan = ? AND wait IS NOT NULL";
  return store.all<{ id: string | null }>(sql, plan).flatMap(({ id }) => id ?? []);
}

export function tasksBlockedBy(store: Store, account: string): Task[] {
  return tasks.all(
    store,
    "JOIN plans ON plans.id = plan WHERE tasks.status = 'blocked' AND block ->> '$.cause.account' = ?",
    account,
  );
}

export function tasksAwaitingBase(store: Store, plan: string): Task[] {
  return tasks.all(store, "WHERE plan = ? AND status = 'waiting' AND awaitsBase", plan);
}

/** A task with the setup and plan-wide checks that most of a base's model agents will meet. */
export function baselineSample(store: Store, plan: string, base: number): Task | undefined {
  const sql = `WHERE plan = ? AND base = ? AND status != 'cancelled' AND spec ->> '$.settings.agent.kind' != 'command'
    GROUP BY spec -> '$.settings.setup', spec -> '$.settings.checks' ORDER BY count(*) DESC, position`;
  return tasks.first(store, sql, plan, base);
}

export function hasUnfinishedTask(store: Store, plan: string): boolean {
  const sql = "WHERE plan = ? AND status IN ('waiting', 'ready', 'working', 'verifying', 'blocked')";
  return tasks.first(store, sql, plan) !== undefined;
}

export interface TaskFilter {
  plan?: string;
  status?: TaskStatus;
}

export function pageOfTasks(
  store: Store,
  filter: TaskFilter,
  after: Pick<Task, "createdAt" | "id"> | undefined,
  limit: number,
): { page: Task[]; total: number } {
  const given = Object.entries(filter).filter(([, value]) => value !== undefined);
  const where = `WHERE ${given.map(([column]) => `${column} = ?`).join(" AND ") || "1"}`;
  const values: Value[] = given.map(([, value]) => value);
  const rest = `${where} AND (createdAt, id) > (?, ?) ORDER BY createdAt, id LIMIT ?`;
  return {
    page: tasks.all(store, rest, ...values, after?.createdAt ?? 0, after?.id ?? "", limit),
    total: tasks.count(store, where, ...values),
  };
}

/** Over the whole home: tasks that are live or blocked, and those of them whose outcome is not known. */
export function countAttention(store: Store): { work: number; unknown: number } {
  const sql = `SELECT count(*) AS work, count(*) FILTER (WHERE block ->> '$.cause.kind' IN ('stray', 'disagreement')) AS unknown
    FROM plans JOIN tasks ON plan = plans.id WHERE tasks.status IN ('working', 'verifying', 'blocked')`;
  return store.all<{ work: number; unknown: number }>(sql)[0] ?? { work: 0, unknown: 0 };
}

/** Removes a task that has left no trace, and says whether it could. */
export function deleteUntouchedTask(store: Store, id: string): boolean {
  const traces = ["worktrees", "messages", "questions"].flatMap((table) =>
    store.all(`SELECT 1 FROM ${table} WHERE task = ? LIMIT 1`, id),
  );
  if (traces.length > 0) return false;
  store.run("DELETE FROM edges WHERE task = ? OR need = ?", id, id);
  store.run("DELETE FROM tasks WHERE id = ?", id);
  return true;
}
