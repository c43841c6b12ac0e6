import type { Edge, TaskStatus } from "../core/task.ts";
import type { Store } from "./store.ts";
import { Table } from "./table.ts";

const edges = new Table<Edge>("edges", [], ["parent"]);

export type EdgeWithStatus = Edge & { status: TaskStatus };

/** What the task comes after, each with the status of the task at the other end. */
export function edgesFrom(store: Store, task: string): EdgeWithStatus[] {
  return store
    .all<Omit<EdgeWithStatus, "parent"> & { parent: number }>(
      "SELECT edges.*, status FROM edges JOIN tasks ON tasks.id = need WHERE task = ? ORDER BY edges.rowid",
      task,
    )
    .map((edge) => ({ ...edge, parent: edge.parent === 1 }));
}

export function edgesOfPlan(store: Store, plan: string): Edge[] {
  return edges.all(store, "JOIN tasks ON tasks.id = task WHERE plan = ? ORDER BY edges.rowid", plan);
}

export function replaceEdges(store: Store, task: string, replacements: readonly Edge[]): void {
  store.run("DELETE FROM edges WHERE task = ?", task);
  for (const edge of replacements) edges.insert(store, edge);
}

export function hasUnmetNeed(store: Store, task: string): boolean {
  const sql = `SELECT 1 FROM edges JOIN tasks ON tasks.id = need
               WHERE task = ? AND status NOT IN ('delivered', 'landed') LIMIT 1`;
  return store.all(sql, task).length > 0;
}
