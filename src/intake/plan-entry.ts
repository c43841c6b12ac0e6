import { oneLine } from "../core/text.ts";
import { Refusal, type Report } from "./faults.ts";
import { readId } from "./ids.ts";
import { MAX_TASKS, tooManyTasks } from "./limits.ts";
import type { PlanTree } from "./plan-file.ts";
import { type Layer, readLayer, SETTING_NAMES } from "./settings/table.ts";
import { readTaskEntry, type TaskEntry } from "./task-entries.ts";
import { defineKeys, readKeys, type Value } from "./tree.ts";
import { itemsOf, keyReader, readText } from "./values.ts";

/** A plan as written, before other files have a say. */
export interface PlanEntry {
  id: string | undefined;
  title: string;
  brief: string;
  layer: Layer;
  tasks: TaskEntry[];
}

export const PLAN_KEYS = defineKeys("a plan", ["id", "title", "brief", "tasks", ...SETTING_NAMES], {
  advice: {
    name: 'Did you mean "title"?',
    description: 'Did you mean "brief"?',
    goal: 'Did you mean "brief"?',
    steps: 'Did you mean "tasks"?',
    jobs: 'Did you mean "tasks"?',
    concurrency: 'Did you mean "maxParallel"?',
    parallel: 'Did you mean "maxParallel"?',
    needs: "Indent it under the task that it belongs to.",
    pr: "To open pull requests, give --pr to `towline run`. One that exists is named on its task.",
    project: "Put it on each task that works in another project.",
  },
});

export const NO_TASKS = "this plan has no tasks.";
const ADD_TASKS = 'List them under "tasks:", each with a title. In Markdown, write "##" headings or a list.';

export function readPlanEntry({ root, ticked }: PlanTree, report: Report): PlanEntry {
  const values = root.kind === "mapping" ? readKeys(root, PLAN_KEYS, report) : new Map<string, Value>();
  const read = keyReader(values, report);

  refuseTasksByName(values.get("tasks"));
  const items = itemsOf(values.get("tasks"));
  const surplus = items[MAX_TASKS];
  if (surplus) throw tooManyTasks(surplus.at);
  const tasksAt = values.get("tasks")?.at ?? root.at;
  if (root.kind === "list") report(root.at, "this plan is a bare list.", 'Put the list under the key "tasks".');
  else if (items.length === 0) report(tasksAt, NO_TASKS, ADD_TASKS);
  else if (items.every((item) => ticked?.has(item))) {
    report(tasksAt, "every task in this plan is ticked, so there is nothing to run.", "Untick a task, or add one.");
  }

  return {
    id: read("id", readId),
    title: oneLine(read("title", readText) ?? "", Infinity),
    brief: read("brief", readText) ?? "",
    layer: readLayer(values, report),
    tasks: items.flatMap((item) => readTaskEntry(item, ticked?.has(item) ?? false, report) ?? []),
  };
}

/** A mapping would be read as one task, with a fault for each name in it. */
function refuseTasksByName(tasks: Value | undefined): void {
  if (tasks?.kind !== "mapping" || tasks.entries.length === 0) return;
  if (tasks.entries.some(({ value }) => value.kind !== "mapping")) return;
  throw new Refusal(tasks.at, '"tasks" must be a list, but this is a mapping.', 'Start each task with "- id: <name>".');
}
