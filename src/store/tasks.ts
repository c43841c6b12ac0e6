import { inOrderOfNeeds } from "../core/graph.ts";
import { replicaId } from "../core/replica-id.ts";
import type { Task, TaskStatus } from "../core/task.ts";
import { ANCESTORS, DESCENDANTS, edgesFrom } from "./edges.ts";
import type { Store } from "./store.ts";
import { Table } from "./table.ts";

export const tasks = new Table<Task>(
  "tasks",
  [
    "spec",
    "issue",
    "drift",
    "builtOn",
    "conflict",
    "changes",
    "clash",
    "archived",
    "takenOn",
    "next",
    "block",
    "wait",
    "retries",
    "agent",
    "raisedBudget",
    "replication",
    "fate",
  ],
  ["held", "awaitsBase", "retriesOff"],
);

/** A query for the ids of a task and its replicas, with the task as both its parameters. */
export const WITH_REPLICAS = "SELECT ? UNION ALL SELECT id FROM tasks WHERE replicaOf = ?";

export type StatusCounts = Partial<Record<TaskStatus, number>>;

export function dependentsOf(store: Store, id: string): Task[] {
  return tasks.all(store, "JOIN edges ON edges.task = tasks.id WHERE need = ?", id);
}

/** The tasks whose heads the task is built on. */
export function parentsOf(store: Store, id: string): Task[] {
  return tasks.all(
    store,
    "JOIN edges ON need = tasks.id WHERE edges.task = ? AND edges.parent ORDER BY edges.rowid",
    id,
  );
}

/** All that the task comes after, however far back. */
export function ancestorsOf(store: Store, id: string): Task[] {
  return tasks.all(store, `WHERE id IN (${ANCESTORS}) ORDER BY position`, id);
}

/** Some tasks of one plan, each after all that it comes after, and otherwise as the plan lists them. */
export function inLandingOrder(store: Store, some: readonly Task[]): Task[] {
  const listed = some.toSorted((a, b) => a.position - b.position);
  return inOrderOfNeeds(
    listed,
    ({ id }) => id,
    ({ id }) => edgesFrom(store, id),
  );
}

export function descendantsOf(store: Store, id: string): Task[] {
  return tasks.all(store, `WHERE id IN (${DESCENDANTS}) ORDER BY position`, id);
}

/** Without their replicas. */
export function tasksOfPlan(store: Store, plan: string): Task[] {
  return tasks.all(store, "WHERE plan = ? AND replicaOf IS NULL ORDER BY position", plan);
}

export function tasksWithStatus(store: Store, plan: string, status: TaskStatus, limit = -1): Task[] {
  return tasks.all(store, "WHERE plan = ? AND status = ? LIMIT ?", plan, status, limit);
}

export function tasksWithShortId(store: Store, shortId: string): Task[] {
  return tasks.all(store, "WHERE shortId = ? AND NOT instr(plan, '@')", shortId);
}

/** The tasks of a project that have the branch, in whatever plan. */
export function tasksOnBranch(store: Store, project: number, branch: string): Task[] {
  return tasks.all(store, "JOIN bases ON bases.id = base WHERE branch = ? AND project = ?", branch, project);
}

/** The order in which tasks start. One whose last host is still being ended is left out, as is one in line for a resource. */
const QUEUE = `status = 'ready' AND held = 0 AND NOT EXISTS (SELECT 1 FROM launches WHERE task = tasks.id AND open)
  AND NOT EXISTS (SELECT 1 FROM waiters WHERE waiters.id = tasks.id AND NOT granted)
  ORDER BY priority DESC, rank DESC, position`;

export function readyQueue(store: Store, plan: string, limit: number): Task[] {
  return tasks.all(store, `WHERE plan = ? AND ${QUEUE} LIMIT ?`, plan, limit);
}

/** The ids in the queues of all active plans. */
export function readyQueues(store: Store): string[] {
  const sql = `SELECT id FROM tasks WHERE plan IN (SELECT id FROM plans WHERE status = 'active') AND ${QUEUE}`;
  return store.all<{ id: string }>(sql).map(({ id }) => id);
}

/**
 * Agent slots in use, by plan. An attempt that is being ended keeps its slot, as do one that may not have ended and a
 * retry that is waiting. A turn that is held for a permit has none.
 */
export function slotsInUse(store: Store): Map<string, number> {
  const rows = store.all<{ plan: string; count: number }>(
    `SELECT plan, count(*) AS count FROM (
       SELECT plan, id FROM tasks WHERE status = 'working' AND plan IN (SELECT id FROM plans WHERE moving)
       UNION SELECT plan, task FROM launches INDEXED BY launches_one_per_worktree WHERE open AND purpose IN ('attempt', 'review')
       UNION SELECT plan, id FROM tasks INDEXED BY tasks_unknown_writer WHERE block ->> '$.cause.kind' = 'stray'
       UNION SELECT plan, id FROM tasks INDEXED BY tasks_wait WHERE wait IS NOT NULL AND next ->> '$.retry'
       EXCEPT SELECT plan, task FROM questions WHERE suspends
     ) GROUP BY plan`,
  );
  return new Map(rows.map(({ plan, count }) => [plan, count]));
}

/** A query for the counts of the plans that meet `condition`. Taking the replicas away leaves it to indexes alone. */
export function countsOfPlans(condition: string): string {
  return `SELECT plan, status, count FROM (SELECT plan, status, count(*) - (SELECT count(*) FROM tasks AS replica
      INDEXED BY tasks_replicas_of_plan WHERE replicaOf IS NOT NULL AND plan = tasks.plan AND status = tasks.status) AS count
    FROM tasks WHERE plan ${condition} GROUP BY plan, status) WHERE count > 0`;
}

export function countByStatus(store: Store, plan: string): StatusCounts {
  return Object.fromEntries(
    store.all<{ status: string; count: number }>(countsOfPlans("= ?"), plan).map((row) => [row.status, row.count]),
  );
}

/** How many tasks and replicas have a turn, or are about to. With `owner`, only that task's replicas. */
export function countAtWork(store: Store, plan: string, owner?: string): number {
  const sql = `WHERE ${owner ? "replicaOf" : "plan"} = ? AND status IN ('ready', 'working', 'verifying')`;
  return tasks.count(store, sql, owner ?? plan);
}

/** The tasks whose wait is over: its time has come, or the task that it names is delivered or has left the join. */
export function tasksDue(store: Store, plan: string): Task[] {
  const sql = `INDEXED BY tasks_wait WHERE plan = ? AND wait IS NOT NULL AND (wait ->> '$.until' <= ? OR EXISTS
    (SELECT 1 FROM tasks AS awaited WHERE awaited.id = tasks.wait ->> '$.task' AND CASE tasks.wait ->> '$.kind'
       WHEN 'join' THEN awaited.conflict IS NULL OR awaited.held OR awaited.status IN ('blocked', 'cancelled', 'archived')
       ELSE awaited.status = 'delivered' OR awaited.landed IS NOT NULL END))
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

/** The task that is at work on the join of these heads. */
export function resolverOf(store: Store, plan: string, heads: readonly string[]): Task | undefined {
  const sql = `WHERE plan = ? AND status IN ('waiting', 'ready', 'working') AND NOT held
    AND conflict -> '$.heads' = ?`;
  return tasks.first(store, sql, plan, JSON.stringify(heads));
}

/** A task with the setup and plan-wide checks that most of a base's model agents will meet. */
export function baselineSample(store: Store, plan: string, base: number): Task | undefined {
  const sql = `WHERE plan = ? AND base = ? AND status NOT IN ('cancelled', 'landed', 'archived') AND (spec ->> '$.settings.agent.kind' != 'command'
      OR EXISTS (SELECT 1 FROM json_each(spec, '$.settings.replicas') WHERE value ->> '$.kind' != 'command'))
    GROUP BY spec -> '$.settings.setup', spec -> '$.settings.checks' ORDER BY count(*) DESC, position`;
  return tasks.first(store, sql, plan, base);
}

export function hasUnfinishedTask(store: Store, plan: string): boolean {
  const sql = "WHERE plan = ? AND status IN ('waiting', 'ready', 'working', 'verifying', 'blocked')";
  return tasks.first(store, sql, plan) !== undefined;
}

/** Whether anything but its edges refers to a task that has not started. */
export function hasTraces(store: Store, id: string): boolean {
  const traces = ["worktrees", "messages", "questions"].flatMap((table) =>
    store.all(`SELECT 1 FROM ${table} WHERE task = ? LIMIT 1`, id),
  );
  return traces.length > 0 || tasks.find(store, replicaId(id, 1)) !== undefined;
}

/** Removes a task that has left no trace, and says whether it could. */
export function deleteUntouchedTask(store: Store, id: string): boolean {
  if (hasTraces(store, id)) return false;
  store.run("DELETE FROM edges WHERE task = ? OR need = ?", id, id);
  for (const table of ["gates", "deliveries"]) store.run(`DELETE FROM ${table} WHERE task = ?`, id);
  store.run("DELETE FROM tasks WHERE id = ?", id);
  return true;
}

export function countTasks(store: Store, plan: string): number {
  return Object.values(countByStatus(store, plan)).reduce((total, count) => total + count, 0);
}

export function hasDeliveredWork(store: Store, plan: string): boolean {
  return tasks.first(store, "WHERE plan = ? AND (status = 'delivered' OR landed IS NOT NULL)", plan) !== undefined;
}
