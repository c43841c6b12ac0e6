import type { Instant, Task } from "../core/task.ts";
import { ANCESTORS, DESCENDANTS } from "./edges.ts";
import type { Store } from "./store.ts";
import { AMONG, Table } from "./table.ts";

/** The newest commit that is known of a task's work, which may be a running worker's draft. */
export interface Tip {
  id: string;
  plan: string;
  base: number;
  commit: string;
  /** What is left to do before its collisions are known: to collect it from the worktree, or only to compare it. */
  due: "collect" | "compare" | null;
}

/** Two tasks whose work was once seen to conflict. Each pair is stored both ways. */
export interface Collision {
  task: string;
  other: string;
  files: string[];
  at: Instant;
}

export const tips = new Table<Tip>("tips", []);
const collisions = new Table<Collision>("collisions", ["files"]);

export function noteTip(store: Store, { id, plan, base }: Task, commit: string, due: Tip["due"]): void {
  store.run("DELETE FROM tips WHERE id = ?", id);
  tips.insert(store, { id, plan, base, commit, due });
}

/** Only tasks that change the same file can conflict, so git is asked about no other pair. */
export function noteTouches(store: Store, task: Task, commit: string, paths: readonly string[]): void {
  store.run("DELETE FROM touches WHERE task = ?", task.id);
  store.run("INSERT INTO touches SELECT ?, ?, value FROM json_each(?)", task.id, task.base, JSON.stringify(paths));
  // With no tip, a replica collides with nothing. Its task takes its files over if it is picked.
  if (task.replicaOf === null)
    noteTip(store, task, commit, tipsBeside(store, task.id, 1).length > 0 ? "compare" : null);
}

export function touchesOf(store: Store, task: string): string[] {
  return store.all<{ path: string }>("SELECT path FROM touches WHERE task = ?", task).map(({ path }) => path);
}

export function dueTips(store: Store, plan: string): Tip[] {
  return tips.all(store, "WHERE plan = ? AND due IS NOT NULL", plan);
}

/**
 * The open siblings that change one of the task's files, and are not yet known to collide with it.
 * Running ones first.
 */
export function tipsBeside(store: Store, task: string, limit: number): Tip[] {
  const sql = `JOIN tasks USING (id) WHERE id IN (SELECT theirs.task FROM touches AS ours
      JOIN touches AS theirs USING (base, path) WHERE ours.task = ? AND theirs.task != ours.task)
    AND status NOT IN ('landed', 'cancelled', 'archived') AND tasks.parent IS NOT NULL
    AND id NOT IN (SELECT other FROM collisions WHERE task = ?)
    AND id NOT IN (${ANCESTORS}) AND id NOT IN (${DESCENDANTS}) ORDER BY status != 'working' LIMIT ?`;
  return tips.all(store, sql, task, task, task, task, limit);
}

/** Those of the files that the task changes. */
export function touchedBy(store: Store, task: string, paths: readonly string[]): string[] {
  const sql = `SELECT path FROM touches WHERE task = ? AND path ${AMONG}`;
  return store.all<{ path: string }>(sql, task, JSON.stringify(paths)).map(({ path }) => path);
}

export function recordCollision(store: Store, task: string, other: string, files: string[]): void {
  collisions.insert(store, { task, other, files, at: store.now() });
  collisions.insert(store, { task: other, other: task, files, at: store.now() });
}

export function collisionsOf(store: Store, task: string): Collision[] {
  return collisions.all(store, "WHERE task = ? ORDER BY at", task);
}
