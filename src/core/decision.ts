import { closedObject, isFields } from "./answer.ts";
import type { FindingKind } from "./report/finding.ts";
import type { Instant } from "./task.ts";
import { oneLine } from "./text.ts";

/** What a resident did about one finding. It is the agent's own word, and changes nothing. */
export interface Decision {
  id: number;
  seat: string;
  plan: string;
  subject: string;
  kind: FindingKind;
  /** `silent` when it gave none. */
  outcome: "acted" | "waited" | "silent";
  text: string;
  at: Instant;
}

export const DECISIONS_SCHEMA: object = closedObject({
  decisions: {
    type: "array",
    description: "One entry for each numbered finding.",
    items: closedObject({
      finding: { type: "integer" },
      text: { type: "string", description: "What you did, or why waiting is right." },
      outcome: { type: "string", enum: ["acted", "waited"] },
    }),
  },
});

export const DECISIONS_REQUEST = `## Your answer

Act first, through the towline tools. Then answer through your tool for structured output, or else make your last message this JSON document and nothing else, with one entry for each numbered finding:

{ "decisions": [{ "finding": 1, "text": "What you did, or why waiting is right", "outcome": "acted or waited" }] }`;

export function readDecision(answer: unknown, number: number): Pick<Decision, "outcome" | "text"> {
  const all: unknown[] = isFields(answer) && Array.isArray(answer.decisions) ? answer.decisions : [];
  const { outcome, text } = all.filter(isFields).find(({ finding }) => finding === number) ?? {};
  const isGiven = (outcome === "acted" || outcome === "waited") && typeof text === "string";
  return isGiven ? { outcome, text: oneLine(text, 600) } : { outcome: "silent", text: "It said nothing of this." };
}

/** `kind` is for where the finding is not shown beside it. */
export function describeDecision(
  { seat, outcome, text }: Pick<Decision, "seat" | "outcome" | "text">,
  kind?: FindingKind,
): string {
  const who = seat.startsWith("plan@") ? "The lead" : "The operator";
  const finding = kind && `the finding \`${kind}\``;
  if (outcome === "silent") return `${who} said nothing of ${finding ?? "it"}.`;
  return `${who} ${outcome}${finding ? ` on ${finding}` : ""}: ${text}`;
}
