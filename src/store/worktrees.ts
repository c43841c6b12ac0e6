import type { Worktree } from "../core/launch.ts";
import type { Instant, Task } from "../core/task.ts";
import type { Store } from "./store.ts";
import { Table } from "./table.ts";

/** A private ref, in the mirror and in the user's repository, that holds a worktree's commits and dirty files. */
export interface Save {
  id: number;
  worktree: number;
  ref: string;
  commit: string;
  at: Instant;
}

export const worktrees = new Table<Worktree>("worktrees", ["settings"], ["removed"]);
export const saves = new Table<Save>("saves", []);

const IDLE = "NOT EXISTS (SELECT 1 FROM launches WHERE worktree = worktrees.id AND open)";
const POOLED = "plan = ? AND pool IS NOT NULL AND NOT removed";

export function worktreeOf(store: Store, task: Task): Worktree | undefined {
  return worktrees.first(store, "WHERE task = ? AND epoch = ?", task.id, task.epoch);
}

export function worktreesOf(store: Store, task: string): Worktree[] {
  return worktrees.all(store, "WHERE task = ? ORDER BY epoch", task);
}

export function spareCheckWorktree(store: Store, plan: string, pool: string): Worktree | undefined {
  return worktrees.first(store, `WHERE ${POOLED} AND pool = ? AND owed IS NULL AND ${IDLE}`, plan, pool);
}

export function idleWorktreesOwed(store: Store, plan: string, limit: number): Worktree[] {
  return worktrees.all(
    store,
    `WHERE plan = ? AND owed IS NOT NULL AND warning IS NULL AND ${IDLE} LIMIT ?`,
    plan,
    limit,
  );
}

/** Marks the plan's check worktrees for removal, and says whether any was left to mark. */
export function retireCheckWorktrees(store: Store, plan: string): boolean {
  return (
    store.all(`UPDATE worktrees SET owed = 'remove' WHERE ${POOLED} AND owed IS NULL RETURNING id`, plan).length > 0
  );
}

export function isPortTaken(store: Store, port: number): boolean {
  return worktrees.first(store, "WHERE port = ?", port) !== undefined;
}

export function savesOf(store: Store, task: string): Save[] {
  return saves.all(store, "JOIN worktrees ON worktrees.id = worktree WHERE task = ? ORDER BY saves.id", task);
}
