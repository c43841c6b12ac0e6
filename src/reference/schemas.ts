import { NEED_KEYS } from "../intake/need-entries.ts";
import { PLAN_KEYS } from "../intake/plan-entry.ts";
import { FILE_KEYS } from "../intake/settings/file.ts";
import { PLAN_WIDE_NAMES } from "../intake/settings/table.ts";
import { TASK_KEYS } from "../intake/task-entries.ts";
import { HOME_NOTES, SETTING_NOTES } from "./settings.ts";
import {
  AMOUNT,
  either,
  type Key,
  mapping,
  oneOf,
  oneOrMany,
  propertyOf,
  type Schema,
  TEXT,
  TEXTS,
  wholeNumber,
} from "./shapes.ts";

const NEED: Schema = {
  ...mapping(NEED_KEYS, {
    task: { shape: TEXT, meaning: "The id or title of the task that is required" },
    provenance: {
      shape: oneOf("declared", "inferred"),
      value: "declared",
      meaning: "Whether a person has declared it, or a lead inferred it",
    },
    evidence: { shape: TEXT, meaning: "Why it is required. An inferred need must say" },
  }),
  required: ["task"],
};

const NEEDS: Key = {
  shape: oneOrMany(either(TEXT, NEED)),
  meaning: "The ids or titles of the tasks that it requires. Also spelled `depends_on` or `after`",
};

export const TASK_NOTES: Record<string, Key> = {
  id: { shape: TEXT, otherwise: "From the title", meaning: "Names the task in needs, commands and its branch" },
  title: { shape: TEXT, otherwise: "The goal's first line", meaning: "What to do, in one line" },
  goal: { shape: TEXT, meaning: "What to do, in full" },
  scope: { shape: TEXTS, meaning: "The paths or globs that the work [must keep to](guards.md)" },
  acceptance: { shape: TEXTS, meaning: "What must be true afterwards, in prose for the worker and the reviewer" },
  needs: NEEDS,
  project: {
    shape: TEXT,
    otherwise: "The current folder's repository",
    meaning:
      "The path of another repository: absolute, from `~`, or relative to the plan's folder or else the default project",
  },
  priority: { shape: wholeNumber(), value: 0, meaning: "A whole number. Higher starts first" },
  pr: {
    shape: AMOUNT,
    meaning: "The number of [a pull request to go on from](pull-requests.md#a-pull-request-that-exists)",
  },
  tags: { shape: TEXTS, meaning: "Labels of your own" },
};

const ofTasks = Object.entries(SETTING_NOTES).filter(([name]) => !PLAN_WIDE_NAMES.some((wide) => wide === name));
const spellings = Object.fromEntries(["depends_on", "dependsOn", "after"].map((name) => [name, propertyOf(NEEDS)]));

const TASK: Schema = {
  // The merge key, for an editor that does not resolve it first.
  ...mapping(TASK_KEYS, { ...TASK_NOTES, ...Object.fromEntries(ofTasks) }, { ...spellings, "<<": {} }),
  anyOf: [{ required: ["title"] }, { required: ["goal"] }, { required: ["<<"] }],
};

export const PLAN_NOTES: Record<string, Key> = {
  id: { shape: TEXT, otherwise: "From the file's name", meaning: "Names the plan in commands and branches" },
  title: { shape: TEXT, otherwise: "The id", meaning: "What the plan is for" },
  brief: { shape: TEXT, meaning: "Context that every task gets" },
  tasks: {
    shape: oneOrMany(either(TEXT, { $ref: "#/definitions/task" })),
    otherwise: "Required",
    meaning: "The list of tasks",
  },
};

const DRAFT = "http://json-schema.org/draft-07/schema#";
const POINTER = { $schema: propertyOf({ shape: TEXT, meaning: "For your editor. Towline ignores it" }) };

export const PLAN_SCHEMA: Schema = {
  $schema: DRAFT,
  title: "A Towline plan",
  ...mapping(PLAN_KEYS, { ...PLAN_NOTES, ...SETTING_NOTES }, POINTER),
  required: ["tasks"],
  definitions: { task: TASK },
};

export const SETTINGS_SCHEMA: Schema = {
  $schema: DRAFT,
  title: "Towline's settings, in towline.yaml",
  ...mapping(FILE_KEYS, { ...SETTING_NOTES, ...HOME_NOTES }, POINTER),
  // A file of comments alone.
  type: ["object", "null"],
};
