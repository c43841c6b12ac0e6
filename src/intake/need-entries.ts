import type { Need } from "../core/definition.ts";
import { oneLine } from "../core/text.ts";
import type { Report } from "./faults.ts";
import { defineKeys, readKeys, type Value } from "./tree.ts";
import { choice, keyReader, readText } from "./values.ts";

/** One entry of `needs` as written. Its text may name several tasks. */
export interface NeedEntry extends Omit<Need, "task"> {
  text: string;
  at: number;
}

/** It names no line or path, so that moving a task or the file changes no task. */
const DECLARED = { provenance: "declared", evidence: "named in the plan" } as const;

export const NEED_KEYS = defineKeys("a need", ["task", "provenance", "evidence"], {
  advice: { id: 'Did you mean "task"?', reason: 'Did you mean "evidence"?', why: 'Did you mean "evidence"?' },
});
const readProvenance = choice(["declared", "inferred"]);

/** A name, or a mapping that says where the need comes from. */
export function readNeedEntry(need: Value, report: Report): NeedEntry | undefined {
  const values = need.kind === "mapping" ? readKeys(need, NEED_KEYS, report) : new Map([["task", need]]);
  const read = keyReader(values, report);
  const task = values.get("task");
  const provenance = read("provenance", readProvenance) ?? DECLARED.provenance;
  const evidence = oneLine(read("evidence", readText) ?? "", 500);
  if (!task && need.kind === "mapping" && values.size === need.entries.length)
    report(need.at, "this need names no task.", 'Add "task:", with an id or a title.');
  if (provenance === "inferred" && !evidence)
    report(need.at, "this need is inferred, and has no evidence.", 'Add "evidence:", or remove "provenance".');
  const text = task && readText(task, "needs", report);
  return task && text ? { text, at: task.at, provenance, evidence: evidence || DECLARED.evidence } : undefined;
}
