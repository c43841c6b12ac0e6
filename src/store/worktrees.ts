import type { Worktree } from "../core/launch.ts";
import { LOCAL } from "../core/machine.ts";
import type { Plan } from "../core/plan.ts";
import type { Instant, Task } from "../core/task.ts";
import { isHere } from "../core/whereabouts.ts";
import type { Store } from "./store.ts";
import { AMONG, Table } from "./table.ts";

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
/** As `holdsPath` has it. */
const STRANDED =
  "EXISTS (SELECT 1 FROM machines WHERE machines.id = machine AND instr(path, (profile ->> '$.root') || '/') != 1)";
const POOLED = "plan = ? AND pool IS NOT NULL AND NOT removed";

export function worktreeOf(store: Store, task: Task): Worktree | undefined {
  return worktrees.first(store, "WHERE task = ? AND epoch = ?", task.id, task.epoch);
}

/** For a command that is to look into the folder, which it cannot on a joined machine. */
export function worktreeHere(store: Store, task: Task): Worktree | undefined {
  const worktree = worktreeOf(store, task);
  return worktree && isHere(worktree) ? worktree : undefined;
}

export function worktreesOf(store: Store, task: string): Worktree[] {
  return worktrees.all(store, "WHERE task = ? ORDER BY epoch", task);
}

const SPARE = `WHERE ${POOLED} AND pool = ? AND owed IS NULL AND ${IDLE} AND NOT ${STRANDED}`;

export function spareCheckWorktree(store: Store, plan: string, pool: string, machine: string): Worktree | undefined {
  return worktrees.first(store, `${SPARE} AND machine = ?`, plan, pool, machine);
}

export function machinesWithSpare(store: Store, plan: string, pool: string): string[] {
  return store
    .all<{ machine: string }>(`SELECT DISTINCT machine FROM worktrees ${SPARE}`, plan, pool)
    .map(({ machine }) => machine);
}

export function idleWorktreesOwed(store: Store, plan: string, limit: number): Worktree[] {
  return worktrees.all(
    store,
    `WHERE plan = ? AND owed IS NOT NULL AND warning IS NULL AND ${IDLE} LIMIT ?`,
    plan,
    limit,
  );
}

/**
 * Marks a finished plan's check worktrees for removal, and at its end its views too. Says whether any
 * was left to mark.
 */
export function retireWorktrees(store: Store, { id, status }: Plan): boolean {
  const sql = `UPDATE worktrees SET owed = 'remove' WHERE task IS NULL AND plan = ? AND NOT removed AND owed IS NULL
    AND (pool IS NOT NULL OR ?) RETURNING id`;
  return store.all(sql, id, Number(status === "completed" || status === "archived")).length > 0;
}

/** The check worktrees, of any plan, that have been idle for longer than it keeps them. */
export function sparesPastKeeping(store: Store): Worktree[] {
  const sql = `INDEXED BY worktrees_pool JOIN plans ON plans.id = plan WHERE pool IS NOT NULL AND NOT removed
    AND warning IS NULL AND usedAt <= ? - (disk ->> '$.keepSpareWorktrees') AND ${IDLE}
    AND machine NOT IN (SELECT id FROM machines WHERE state != 'live') AND NOT ${STRANDED}`;
  return worktrees.all(store, sql, store.now());
}

/** Those of these local check worktrees that are on record as removed. */
export function removedSparesAt(store: Store, paths: readonly string[]): Worktree[] {
  const sql = `WHERE removed AND pool IS NOT NULL AND machine = ? AND path ${AMONG}`;
  return paths.length === 0 ? [] : worktrees.all(store, sql, LOCAL, JSON.stringify(paths));
}

/** The worktrees that `plan open` has made, and that are still there. */
export function viewsOf(store: Store, plan: string): Worktree[] {
  return worktrees.all(store, "WHERE task IS NULL AND pool IS NULL AND plan = ? AND NOT removed", plan);
}

/** Whether the task's worktree is still to follow its branch, and has not failed to. */
export function awaitsUpdate(store: Store, task: Task): boolean {
  const worktree = worktreeOf(store, task);
  return worktree?.owed === "update" && worktree.warning === null;
}

/** Notes what is to be done with the task's worktree, if it has one. */
export function oweWorktree(store: Store, task: Task, owed: Worktree["owed"]): void {
  const worktree = worktreeOf(store, task);
  if (worktree && !worktree.removed) worktrees.update(store, worktree.id, { owed, warning: null });
}

export function isPortTaken(store: Store, port: number): boolean {
  return worktrees.first(store, "WHERE port = ?", port) !== undefined;
}

export function savesOf(store: Store, task: string): Save[] {
  return saves.all(store, "JOIN worktrees ON worktrees.id = worktree WHERE task = ? ORDER BY saves.id", task);
}
