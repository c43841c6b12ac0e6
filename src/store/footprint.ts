import { OF_WORK, plans } from "./plans.ts";
import type { Store } from "./store.ts";
import { hasUnfinishedTask } from "./tasks.ts";

/** The task branches that were put in the project's repository. */
export function copiedBranches(store: Store, project: number): Set<string> {
  const sql = "SELECT branch FROM tasks JOIN bases ON bases.id = base WHERE project = ? AND copied IS NOT NULL";
  return new Set(store.all<{ branch: string }>(sql, project).map(({ branch }) => branch));
}

/** The project's plans that are at work, or may have work that only the home has. */
export function openPlansIn(store: Store, project: number): string[] {
  const sql = `WHERE id IN (SELECT plan FROM bases WHERE project = ?) AND ${OF_WORK} AND status != 'draft' ORDER BY id`;
  return plans.all(store, sql, project).flatMap(({ id, moving }) => (moving || hasUnfinishedTask(store, id) ? id : []));
}
