import { type Inference, withoutNeedsOn } from "../core/inference.ts";
import type { IssueRef, TaskIssue } from "../core/issue.ts";
import type { Plan } from "../core/plan.ts";
import type { Task } from "../core/task.ts";
import type { Reading, Selection } from "../core/work.ts";
import { plans } from "./plans.ts";
import type { Store } from "./store.ts";
import { Table } from "./table.ts";
import { tasks } from "./tasks.ts";

export const readings = new Table<Reading>("readings", ["selection", "approved", "added", "work", "inference"]);

const LIVE = "plans.status NOT IN ('cancelled', 'archived')";

export function storeReading(store: Store, reading: Reading): void {
  store.run("DELETE FROM readings WHERE id = ?", reading.id);
  readings.insert(store, reading);
}

/** What a lead has added to the plan's issues, and still holds. */
export function inferenceOf(store: Store, plan: string): Inference | null {
  const { inference } = readings.get(store, plan);
  return inference && withoutNeedsOn(inference, (task) => tasks.find(store, `${plan}/${task}`)?.issue?.closed === true);
}

/** The plan of these issues. Failing that, the live one of the same tracker or board, whose members have changed. */
export function planOfIssues(store: Store, project: number, identity: string, selection: Selection): Plan | undefined {
  const sql = `JOIN readings USING (id) WHERE project = ? AND (identity = ? OR (selection = ? AND ${LIVE}))
    ORDER BY ${LIVE} DESC, identity = ? DESC, createdAt DESC`;
  return plans.first(store, sql, project, identity, JSON.stringify(selection), identity);
}

/** The task of another live plan that has the issue. */
export function rivalFor(store: Store, plan: string, { url }: TaskIssue): Task | undefined {
  const sql = `JOIN plans ON plans.id = plan WHERE issue IS NOT NULL AND issue ->> '$.url' = ? AND plan != ?
    AND ${LIVE} AND tasks.status NOT IN ('landed', 'archived')`;
  return tasks.first(store, sql, url, plan);
}

export function addedIssues(store: Store, plan: string): IssueRef[] {
  const [row] = store.all<{ added: string }>("SELECT added FROM readings WHERE id = ?", plan);
  return row ? JSON.parse(row.added) : [];
}

/** The task of another plan whose work on the issue has landed. */
export function landedFor(store: Store, plan: string, { url }: TaskIssue): Task | undefined {
  return tasks.first(
    store,
    "WHERE issue IS NOT NULL AND issue ->> '$.url' = ? AND plan != ? AND landed IS NOT NULL",
    url,
    plan,
  );
}
