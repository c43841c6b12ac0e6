import type { Edge, Task } from "../core/task.ts";
import type { Store } from "./store.ts";
import { AMONG, Table } from "./table.ts";

const edges = new Table<Edge>("edges", [], ["parent"]);

/** Queries for ids, each with one parameter: the task. */
export const ANCESTORS = `WITH RECURSIVE earlier (id) AS
  (SELECT need FROM edges WHERE task = ? UNION SELECT need FROM edges JOIN earlier ON task = earlier.id) SELECT id FROM earlier`;
export const DESCENDANTS = `WITH RECURSIVE later (id) AS
  (SELECT task FROM edges WHERE need = ? UNION SELECT task FROM edges JOIN later ON need = later.id) SELECT id FROM later`;

export type EdgeWithStatus = Edge & Pick<Task, "status" | "landed">;

function edgesWithStatus(store: Store, condition: string, value: string): EdgeWithStatus[] {
  const sql = `SELECT edges.*, status, landed FROM edges JOIN tasks ON tasks.id = need WHERE task ${condition} ORDER BY edges.rowid`;
  return store
    .all<Omit<EdgeWithStatus, "parent"> & { parent: number }>(sql, value)
    .map((edge) => ({ ...edge, parent: edge.parent === 1 }));
}

/** What the task comes after, each with the status of the task at the other end. */
export function edgesFrom(store: Store, task: string): EdgeWithStatus[] {
  return edgesWithStatus(store, "= ?", task);
}

/** The same for many tasks at once. `ids` is a JSON list. */
export function edgesFromAll(store: Store, ids: string): EdgeWithStatus[] {
  return edgesWithStatus(store, AMONG, ids);
}

export function edgesOfPlan(store: Store, plan: string): Edge[] {
  return edges.all(store, "JOIN tasks ON tasks.id = task WHERE plan = ? ORDER BY edges.rowid", plan);
}

export function replaceEdges(store: Store, task: string, replacements: readonly Edge[]): void {
  store.run("DELETE FROM edges WHERE task = ?", task);
  for (const edge of replacements) edges.insert(store, edge);
}

export function dropEdge(store: Store, task: string, need: string): void {
  store.run("DELETE FROM edges WHERE task = ? AND need = ?", task, need);
}

/** Has a task built on another that it does not need. */
export function stackOn(store: Store, task: string, need: string, evidence: string): void {
  const known = edgesFrom(store, task).some((edge) => edge.need === need);
  if (known) store.run("UPDATE edges SET parent = 1 WHERE task = ? AND need = ?", task, need);
  else edges.insert(store, { task, need, kind: "order", provenance: null, evidence, parent: true });
}

/** Once a task has its parent, only the tasks that it is built on can hold it up. Drift holds it until it starts, and gates also when it starts over. */
export function hasUnmetNeed(store: Store, task: string): boolean {
  const sql = `SELECT 1 FROM edges JOIN tasks AS own ON own.id = edges.task JOIN tasks AS other ON other.id = need
    WHERE edges.task = ? AND other.landed IS NULL AND CASE
      WHEN own.parent IS NOT NULL THEN edges.parent AND other.status != 'delivered'
      ELSE other.status != 'delivered' OR (own.awaitsBase AND edges.parent) END LIMIT 1`;
  const untried = "attempts = 0 AND replication IS NULL";
  const gated = `SELECT 1 FROM tasks WHERE id = ? AND issue IS NOT NULL AND ((${untried} AND drift IS NOT NULL)
    OR ((${untried} OR parent IS NULL) AND EXISTS (SELECT 1 FROM gates WHERE task = tasks.id AND state = 'open')))`;
  return store.all(sql, task).length > 0 || store.all(gated, task).length > 0;
}

/** Whether a line of needs leads from one task to the other. Mere ordering, as by a chain, does not count. */
export function trulyNeeds(store: Store, task: string, other: string): boolean {
  const sql = `WITH RECURSIVE needed (id) AS (SELECT ? UNION SELECT need FROM edges JOIN needed ON task = needed.id WHERE kind = 'need')
    SELECT 1 FROM needed WHERE id = ? LIMIT 1`;
  return store.all(sql, task, other).length > 0;
}

/** Takes a need away from a task that has not started. It then comes after what that need came after. */
export function bypassNeed(store: Store, task: string, need: string): void {
  dropEdge(store, task, need);
  for (const edge of edgesFrom(store, need).filter(({ parent }) => parent))
    stackOn(store, task, edge.need, edge.evidence);
}
