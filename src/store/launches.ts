import type { Attempt } from "../core/attempt.ts";
import type { Evidence } from "../core/evidence.ts";
import type { Launch, Worktree } from "../core/launch.ts";
import type { Store } from "./store.ts";
import { Table } from "./table.ts";

export const launches = new Table<Launch>("launches", ["progress"], ["open", "expired"]);

export function openLaunches(store: Store): Launch[] {
  return launches.all(store, "INDEXED BY launches_one_per_worktree WHERE open");
}

export function openLaunchOf(store: Store, task: string): Launch | undefined {
  return launches.first(store, "WHERE task = ? AND open", task);
}

export function launchesOf(store: Store, task: string): Launch[] {
  return launches.all(store, "WHERE task = ? ORDER BY rowid", task);
}

/** Null for an attempt that had no host, such as one made by hand. */
export function machineOfAttempt(store: Store, { id, task }: Pick<Attempt, "id" | "task">): string | null {
  const sql = "SELECT machine FROM launches WHERE task = ? AND attempt = ? ORDER BY rowid DESC LIMIT 1";
  return store.all<{ machine: string }>(sql, task, id)[0]?.machine ?? null;
}

/** Where its checks ran. */
export function machineOfEvidence(store: Store, { task, head, jobs, at }: Evidence): string | null {
  const sql = `SELECT machine FROM launches WHERE task = ? AND purpose = 'verify' AND "commit" = ? AND startedAt <= ?
    ORDER BY rowid DESC LIMIT 1`;
  return jobs.length > 0 ? (store.all<{ machine: string }>(sql, task, head, at)[0]?.machine ?? null) : null;
}

export function lastLaunchesIn(store: Store, task: string, worktree: number, limit: number): Launch[] {
  return launches.all(store, "WHERE task = ? AND worktree = ? ORDER BY rowid DESC LIMIT ?", task, worktree, limit);
}

/** The newest first: those of the same plan, purpose and task. */
export function lastLaunchesLike(store: Store, { plan, purpose, task }: Launch, limit: number): Launch[] {
  const sql = "WHERE plan = ? AND purpose = ? AND task IS ? ORDER BY rowid DESC LIMIT ?";
  return launches.all(store, sql, plan, purpose, task, limit);
}

/** Whether an agent was ever started in the worktree. */
export function hadTurn(store: Store, { id, task }: Worktree): boolean {
  return launchesOf(store, task ?? "").some(({ worktree, progress }) => worktree === id && progress.turnStarted);
}

/** The ended launches whose logs are older than their plans keep them. */
export function launchesPastKeeping(store: Store, limit: number): Launch[] {
  const sql = `INDEXED BY launches_kept JOIN plans ON plans.id = plan WHERE NOT expired AND NOT open
    AND startedAt <= ? - (disk ->> '$.keepLogs')
    AND coalesce(progress ->> '$.endedAt', 0) <= ? - (disk ->> '$.keepLogs') LIMIT ?`;
  return launches.all(store, sql, store.now(), store.now(), limit);
}
