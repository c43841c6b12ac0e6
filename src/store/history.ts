import type { Role } from "../core/identity.ts";
import type { Instant } from "../core/task.ts";
import type { Store } from "./store.ts";

/** A command that changed the store, and who gave it. */
export interface Change {
  role: Role;
  by: string;
  command: string;
  task: string | null;
  at: Instant;
}

export interface History {
  /** The newest, oldest first. */
  changes: Change[];
  total: number;
}

const SHOWN = 10;

/** One `call` makes one row, however many transactions it takes. The first may not know its plan yet. */
export function recordChange(store: Store, call: string, change: Omit<Change, "at"> & { plan: string | null }): void {
  const { plan, task, role, by, command } = change;
  const sql = `INSERT INTO history (call, plan, task, role, "by", command, at) VALUES (?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT (call) DO UPDATE SET plan = excluded.plan, task = excluded.task WHERE plan IS NULL`;
  store.run(sql, call, plan, task, role, by, command, store.now());
}

export function historyOf(store: Store, plan: string, task: string | null = null): History {
  const sql = `SELECT role, "by", command, task, at, count(*) OVER () AS total FROM history
    WHERE plan = ? AND coalesce(task = ?, ? IS NULL) ORDER BY id DESC LIMIT ?`;
  const rows = store.all<Change & { total: number }>(sql, plan, task, task, SHOWN);
  return { changes: rows.map(({ total: _total, ...change }) => change).reverse(), total: rows[0]?.total ?? 0 };
}
