import type { Choice, WorkQuestion } from "../../core/work.ts";
import { digest } from "./identity.ts";
import { compareText } from "./refs.ts";

const MAX_EVIDENCE = 12;

/** `about` names what is in doubt, and nothing of how it was written. */
export function ask(
  kind: WorkQuestion["kind"],
  about: string,
  question: Omit<WorkQuestion, "key" | "kind">,
): WorkQuestion {
  const evidence = sorted(question.evidence);
  const cut = evidence.splice(MAX_EVIDENCE).length;
  if (cut > 0) evidence.push(`… and ${cut} more lines in these issues`);
  return { ...question, key: `${kind}-${digest(about)}`, kind, evidence, holds: sorted(question.holds) };
}

export function choice(label: string, needs: Choice["needs"] = [], gates: Choice["gates"] = []): Choice {
  return { label, needs, gates };
}

export function sorted(texts: readonly string[]): string[] {
  return [...new Set(texts)].sort(compareText);
}
