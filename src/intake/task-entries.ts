import { oneLine } from "../core/text.ts";
import { quote, type Report } from "./faults.ts";
import { readId, slug } from "./ids.ts";
import { type NeedEntry, readNeedEntry } from "./need-entries.ts";
import { readPullNumber } from "./settings/forge.ts";
import { type Layer, PLAN_WIDE_NAMES, readLayer, SETTING_NAMES } from "./settings/table.ts";
import { defineKeys, readKeys, type Value } from "./tree.ts";
import { itemsOf, keyReader, readText, readTexts, readWords, wholeNumber } from "./values.ts";

export interface Mention {
  text: string;
  at: number;
}

/** One task as written, before its needs are looked up and its settings merged. */
export interface TaskEntry {
  at: number;
  id: string;
  idIsDefault: boolean;
  title: string;
  goal: string;
  scope: string[];
  acceptance: string[];
  needs: NeedEntry[];
  project: Mention | undefined;
  priority: number;
  tags: string[];
  pr: number | null;
  layer: Layer;
  ticked: boolean;
}

const MAX_DERIVED_TITLE = 72;
const OWN_KEYS = ["id", "title", "goal", "scope", "acceptance", "needs", "project", "priority", "tags", "pr"];
const readPriority = wholeNumber(null, 10);

const advise = (keys: readonly string[], advice: string): Record<string, string> =>
  Object.fromEntries(keys.map((key) => [key, advice]));

export const TASK_KEYS = defineKeys(
  "a task",
  [...OWN_KEYS, ...SETTING_NAMES.filter((name) => !PLAN_WIDE_NAMES.includes(name))],
  {
    aliases: { dependsOn: "needs", after: "needs" },
    advice: {
      ...advise(PLAN_WIDE_NAMES, "It applies to the whole plan. Move it to the top level."),
      ...advise(["name", "summary"], 'Did you mean "title"?'),
      ...advise(["description", "prompt", "body", "brief"], 'Did you mean "goal"?'),
      ...advise(["deps", "depends", "dependencies", "requires", "blockedBy"], 'Did you mean "needs"?'),
      ...advise(["files", "paths"], 'Did you mean "scope"?'),
      ...advise(["acceptanceCriteria"], 'Did you mean "acceptance"?'),
      ...advise(["command", "run"], 'Define an agent of kind "command" under "agents", and name it with "agent".'),
    },
  },
);

/** Undefined when too little can be read to name the task. */
export function readTaskEntry(task: Value, ticked: boolean, report: Report): TaskEntry | undefined {
  if (task.kind === "list") {
    report(task.at, "a task must be a title or a mapping, but this is a list.", 'Remove the extra "-" or brackets.');
    return undefined;
  }
  const values = task.kind === "mapping" ? readKeys(task, TASK_KEYS, report) : new Map([["title", task]]);
  const read = keyReader(values, report);

  const goal = read("goal", readText) ?? "";
  const title = oneLine(read("title", readText) ?? "", Infinity) || titleFrom(goal);
  const id = read("id", readId);
  const isMisshapen = ["title", "goal"].some((key) => (values.get(key)?.kind ?? "text") !== "text");
  if (title === "" && !isMisshapen) {
    const subject = id ? `task ${quote(id)}` : "this task";
    report(task.at, `${subject} has no title and no goal.`, "Give it a title that says what to do.");
  }

  const entry: TaskEntry = {
    at: values.get("id")?.at ?? task.at,
    id: id ?? slug(title),
    idIsDefault: id === undefined,
    title,
    goal,
    scope: readWords(values.get("scope"), "scope", report),
    acceptance: readTexts(values.get("acceptance"), "acceptance", report),
    needs: itemsOf(values.get("needs")).flatMap((need) => readNeedEntry(need, report) ?? []),
    project: read("project", readMention),
    priority: read("priority", readPriority) ?? 0,
    tags: readWords(values.get("tags"), "tags", report),
    pr: read("pr", readPullNumber) ?? null,
    layer: readLayer(values, report),
    ticked,
  };
  return id || title ? entry : undefined;
}

function readMention(value: Value, key: string, report: Report): Mention | undefined {
  const text = readText(value, key, report);
  return text ? { text, at: value.at } : undefined;
}

function titleFrom(goal: string): string {
  return oneLine(goal.slice(0, 1000).split("\n", 1)[0] ?? "", MAX_DERIVED_TITLE);
}
