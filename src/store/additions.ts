import type { Addition } from "../core/addition.ts";
import { shortIdOf } from "../core/task.ts";
import { edgesOfPlan } from "./edges.ts";
import type { Store } from "./store.ts";
import { Table } from "./table.ts";

export const additions = new Table<Addition>("additions", ["contract", "needs"]);

export function additionsTo(store: Store, plan: string): Addition[] {
  return additions.all(store, "WHERE plan = ? ORDER BY id", plan);
}

export function forgetAddition(store: Store, plan: string, shortId: string): void {
  store.run("DELETE FROM additions WHERE plan = ? AND shortId = ?", plan, shortId);
}

/** The short ids of the cancelled additions that no task needs. No file can lose them, so they count as removed. */
export function removedAdditions(store: Store, plan: string): Set<string> {
  const sql = `SELECT additions.shortId FROM additions JOIN tasks ON tasks.id = additions.plan || '/' || additions.shortId
    WHERE additions.plan = ? AND status = 'cancelled'`;
  const removed = new Set(store.all<{ shortId: string }>(sql, plan).map(({ shortId }) => shortId));
  const needs = removed.size > 0 ? edgesOfPlan(store, plan).filter(({ kind }) => kind === "need") : [];
  for (let before = Infinity; removed.size < before; ) {
    before = removed.size;
    for (const { task, need } of needs) if (!removed.has(shortIdOf(task))) removed.delete(shortIdOf(need));
  }
  return removed;
}
