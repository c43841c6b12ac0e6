import { closedObject } from "./answer.ts";
import type { Layout, Need } from "./definition.ts";
import type { DraftedTerms } from "./draft-answer.ts";
import { Part, QUESTION_FIELDS, TERM_FIELDS, textField } from "./draft-answer.ts";
import { reachable } from "./graph.ts";
import { oneLine } from "./text.ts";

/** What a lead has added to a tracker's tasks. It is kept apart from what the issues say, and so is never drift. */
export interface Inference {
  /** Null leaves it to the settings. */
  layout: Layout | null;
  reasons: string;
  tasks: DraftedTerms[];
}

/** Each task's needs, as the issues have them. */
type Stated = readonly { id: string; needs: readonly Need[] }[];

const LAYOUTS: readonly Layout[] = ["join", "chain", "wait"];
const MOST_TASKS = 500;
const TASK_FIELDS = { id: textField("The id of one of the tasks that you were given."), ...TERM_FIELDS };

const FIELDS = {
  ...QUESTION_FIELDS,
  layout: {
    type: ["string", "null"],
    enum: [...LAYOUTS, null],
    description:
      "What a task with several needs is built on. join: a merge of them. chain: one of them, once they are put in a row, for work that would conflict. wait: the base, once they are merged. Null keeps the project's.",
  },
  reasons: textField("Why that layout."),
  tasks: { type: "array", items: closedObject(TASK_FIELDS) },
};

export const INFERENCE_SCHEMA: object = closedObject(FIELDS);

/** The stated needs, then each inferred one that fits. The issues win where the two would make a cycle. */
export function mergeNeeds(
  stated: Stated,
  inferred: readonly DraftedTerms[],
): { needs: Map<string, Need[]>; circular: { task: string; need: string }[] } {
  const needs = new Map(stated.map((task) => [task.id, [...task.needs]]));
  const graph = new Map(stated.map((task) => [task.id, task.needs.map((need) => need.task)]));
  const circular: { task: string; need: string }[] = [];
  for (const { id, needs: wanted } of inferred) {
    for (const { task, evidence } of wanted) {
      const own = graph.get(id);
      if (!own || !graph.has(task) || own.includes(task)) continue;
      if (task === id || reachable(graph, task).includes(id)) circular.push({ task: id, need: task });
      else {
        own.push(task);
        needs.get(id)?.push({ task, provenance: "inferred", evidence });
      }
    }
  }
  return { needs, circular };
}

/** `members` has the ids of the closed members too, since one may close while the lead is at work. */
export function readInference(
  answer: unknown,
  stated: Stated,
  members: readonly string[],
): { inference: Inference; faults: string[] } {
  const faults: string[] = [];
  const whole = new Part(answer, "The answer", FIELDS, faults);
  const seen = new Set<string>();
  const tasks = whole.parts("tasks", "Task", TASK_FIELDS, MOST_TASKS).map((part) => {
    const terms = part.terms();
    if (!members.includes(terms.id)) part.fault("is not one of the tracker's tasks, and none can be added");
    if (seen.has(terms.id)) part.fault("is given twice");
    seen.add(terms.id);
    for (const { task } of terms.needs.filter((need) => !members.includes(need.task)))
      part.fault(`needs "${oneLine(task, 80)}", which is not one of the tracker's tasks`);
    return terms;
  });
  for (const { task, need } of mergeNeeds(stated, tasks).circular)
    faults.push(`Task "${task}" cannot need "${need}", since that would make a cycle.`);
  const named = whole.text("layout");
  const layout = LAYOUTS.find((each) => each === named) ?? null;
  if (named && !layout) whole.fault('must have join, chain or wait as "layout"');
  return { inference: { layout, reasons: whole.text("reasons", { required: layout !== null }), tasks }, faults };
}

/** For the tasks that the plan has given up with their issues, which nothing should wait for on a lead's word. */
export function withoutNeedsOn(inference: Inference, isGone: (task: string) => boolean): Inference {
  const tasks = inference.tasks.map((each) => ({ ...each, needs: each.needs.filter(({ task }) => !isGone(task)) }));
  return { ...inference, tasks };
}
