import type { Explanation } from "../core/explain.ts";
import { describeUser, explainFailedReset, explainWaiter } from "../core/explain-resource.ts";
import type { Lock, Waiter } from "../core/resource.ts";
import type { Task } from "../core/task.ts";
import { nudgePlan, plans } from "./plans.ts";
import type { Store } from "./store.ts";
import { AMONG, Table } from "./table.ts";

export const locks = new Table<Lock>("locks", ["doubts"]);
export const waiters = new Table<Waiter>("waiters", ["resources"], ["granted"]);

const WANTS = `EXISTS (SELECT 1 FROM json_each(resources) WHERE value ${AMONG})`;

export function allLocks(store: Store): Lock[] {
  return locks.all(store, "ORDER BY id");
}

export function allWaiters(store: Store): Waiter[] {
  return waiters.all(store, "ORDER BY place, rowid");
}

export function locksOf(store: Store, task: string): Lock[] {
  return locks.all(store, "WHERE task = ? ORDER BY id", task);
}

export function dropWaiter(store: Store, id: string): void {
  store.run("DELETE FROM waiters WHERE id = ?", id);
}

export type Wish = Pick<Waiter, "id" | "plan" | "purpose" | "resources"> & { goesFirst?: boolean };

/** Whether its resources are kept for it, or else nobody has them or waits for them. */
export function mayTake(store: Store, { id, resources }: Wish): boolean {
  const names = JSON.stringify(resources);
  if (locks.first(store, `WHERE id ${AMONG}`, names)) return false;
  const own = waiters.find(store, id);
  if (own?.granted && resources.every((name) => own.resources.includes(name))) return true;
  return !waiters.first(store, `WHERE id != ? AND ${WANTS}`, id, names);
}

/** One that is in line already keeps its place. */
export function joinLine(store: Store, { goesFirst, ...wish }: Wish, granted: boolean): void {
  const { revision } = plans.get(store, wish.plan);
  const [last] = store.all<{ place: number | null }>("SELECT max(place) AS place FROM waiters");
  const place = goesFirst ? 0 : (last?.place ?? 0) + 1;
  if (waiters.find(store, wish.id)) waiters.update(store, wish.id, { ...wish, revision, granted });
  else waiters.insert(store, { ...wish, revision, granted, place, since: store.now() });
}

/** The waiters for an attempt whose tasks can no longer be about to start one. */
export function lapsedAttempts(store: Store): Set<string> {
  const sql = `SELECT waiters.id FROM waiters LEFT JOIN tasks USING (id) WHERE purpose = 'attempt'
    AND (tasks.id IS NULL OR held OR status NOT IN ('ready', 'working'))`;
  return new Set(store.all<{ id: string }>(sql).map(({ id }) => id));
}

/** Sets moving the plans that wait for one of the resources, and gives them. */
function nudgeWaiters(store: Store, names: readonly string[]): string[] {
  const ids = store
    .all<{ plan: string }>(`SELECT DISTINCT plan FROM waiters WHERE ${WANTS}`, JSON.stringify(names))
    .map(({ plan }) => plan);
  for (const id of ids) nudgePlan(store, id);
  return ids;
}

/** Gives the plans that this sets moving. */
export function unlock(store: Store, name: string): string[] {
  store.run("DELETE FROM locks WHERE id = ?", name);
  return nudgeWaiters(store, [name]);
}

/** Has the task's failed resets tried again. Gives the plans that wait for its resources, which this sets moving. */
export function renewResets(store: Store, task: string): string[] {
  store.run("UPDATE locks SET state = 'owed', failures = 0, dueAt = 0 WHERE task = ? AND state = 'failed'", task);
  return nudgeWaiters(
    store,
    locksOf(store, task).map(({ id }) => id),
  );
}

function explain(store: Store, waiter: Waiter): Explanation {
  return explainWaiter(waiter, allLocks(store), waiters.all(store, "WHERE granted"));
}

/** Undefined unless the task is in line for a resource. */
export function resourceWaitOf(store: Store, { id, status, spec: { settings } }: Task): Explanation | undefined {
  const mayWait = (status === "ready" || status === "verifying") && (settings.resource ?? settings.checkResources);
  const waiter = mayWait ? waiters.find(store, id) : undefined;
  return waiter && !waiter.granted ? explain(store, waiter) : undefined;
}

/** A reset of the plan's that needs a person, or else what its baseline or combination waits for. */
export function resourceProblem(store: Store, plan: string): Explanation | undefined {
  const failed = locks.first(store, "WHERE plan = ? AND state = 'failed'", plan);
  if (failed) return explainFailedReset(failed);
  const waiter = waiters.first(store, "WHERE plan = ? AND purpose IN ('baseline', 'combine') AND NOT granted", plan);
  if (!waiter) return undefined;
  const { reason, fix } = explain(store, waiter);
  return { reason: `${describeUser(waiter.purpose, waiter.id, plan)} ${reason}`, fix };
}
