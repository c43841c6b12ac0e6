// The files in which a lead's drafts are saved.

import { parse, stringify } from "yaml";
import type { Draft } from "../core/draft.ts";
import type { DraftedPlan } from "../core/draft-answer.ts";
import { messageOf, TowlineError } from "../core/errors.ts";
import type { Inference } from "../core/inference.ts";
import { oneLine } from "../core/text.ts";

function isEmpty(value: unknown): boolean {
  return value === null || value === "" || (Array.isArray(value) && value.length === 0);
}

function render(comment: string, value: object): string {
  const options = { lineWidth: 0, aliasDuplicateObjects: false };
  return `# ${oneLine(comment, 300)}\n${stringify(value, (_key, each: unknown) => (isEmpty(each) ? undefined : each), options)}`;
}

/** An ordinary plan file. */
export function renderPlan({ id, request }: Draft, { title, brief, setup, tasks }: DraftedPlan): string {
  const entries = tasks.map(({ id, title, goal, scope, acceptance, checks, smoke, needs }) => ({
    ...{ id, title, goal, scope, acceptance, checks, smoke },
    needs: needs.map(({ task, evidence }) => ({ task, provenance: "inferred", evidence })),
  }));
  return render(`Drafted by a lead, from: ${request.source || request.text}`, {
    id,
    title,
    brief,
    setup,
    tasks: entries,
  });
}

export function renderInference({ id }: Draft, inference: Inference): string {
  return render(`What a lead adds to the issues of ${id}. It is read until the plan starts.`, inference);
}

/** Unchecked. Every scalar stays text, as in a plan. */
export function parseInference(text: string, path: string): unknown {
  try {
    return parse(text, { schema: "failsafe", logLevel: "error" }) || {};
  } catch (error) {
    throw new TowlineError("bad_plan", `${path}: this is not valid YAML: ${oneLine(messageOf(error), 300)}`);
  }
}
