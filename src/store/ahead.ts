import { isAwaitingRelease, type Launch, type Worktree } from "../core/launch.ts";
import type { Task } from "../core/task.ts";
import { launches } from "./launches.ts";
import type { Store } from "./store.ts";
import { readyQueue, tasks } from "./tasks.ts";
import { worktrees } from "./worktrees.ts";

/** Until its task takes it, a worktree that was made ahead is a pool of its own, and is removed as a spare is. */
const POOL = "ahead ";
const POOLED = "INDEXED BY worktrees_pool WHERE plan = ? AND pool IS NOT NULL AND NOT removed";

export function aheadPoolOf({ id }: Task): string {
  return POOL + id;
}

/** The id of the task that the worktree was made ahead for, if it was. */
export function meantFor({ pool }: Worktree): string | undefined {
  return pool?.startsWith(POOL) ? pool.slice(POOL.length) : undefined;
}

export function worktreesAhead(store: Store, plan: string): Worktree[] {
  return worktrees.all(store, `${POOLED} AND pool GLOB '${POOL}*'`, plan);
}

export function worktreeAheadOf(store: Store, task: Task): Worktree | undefined {
  return worktrees.first(store, `${POOLED} AND pool = ? AND epoch = ?`, task.plan, aheadPoolOf(task), task.epoch);
}

/** The launch that is making the task's worktree. */
export function preparationOf(store: Store, task: Task): Launch | undefined {
  const worktree = worktreeAheadOf(store, task);
  return worktree && launches.first(store, "WHERE worktree = ? AND open", worktree.id);
}

/** Whether the folder that the task is to have is still being made, or removed. */
export function awaitsAhead(store: Store, task: Task): boolean {
  const worktree = worktreeAheadOf(store, task);
  return worktree !== undefined && (isAwaitingRelease(worktree) || preparationOf(store, task) !== undefined);
}

/** Those that lack only a slot, then those that lack only needs which are under way. */
export function tasksDueNext(store: Store, plan: string, limit: number): Task[] {
  const sql = `WHERE id IN (SELECT task FROM tasks AS live JOIN edges ON need = live.id
      WHERE live.plan = ? AND live.status IN ('working', 'verifying'))
    AND status = 'waiting' AND held = 0 AND NOT EXISTS (SELECT 1 FROM edges JOIN tasks AS other ON other.id = need
      WHERE edges.task = tasks.id AND other.landed IS NULL AND other.status NOT IN ('working', 'verifying', 'delivered'))
    ORDER BY priority DESC, rank DESC, position LIMIT ?`;
  return [...readyQueue(store, plan, limit), ...tasks.all(store, sql, plan, limit)];
}
