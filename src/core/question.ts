import type { Role } from "./identity.ts";
import type { Instant } from "./task.ts";
import { oneLine } from "./text.ts";

export interface Question {
  id: number;
  plan: string;
  task: string;
  text: string;
  choices: string[];
  askedBy: Role | "towline";
  /** For a question about a plan's issues: what is in doubt. It holds tasks as a gate does, and no agent is told of it. */
  key: string | null;
  /** For a request beyond a worker's permissions: the launch that is holding its turn for the answer, and its number there. */
  permit: { launch: string; request: number } | null;
  state: "open" | "answered" | "withdrawn";
  answer: string | null;
  /** Its worker has no slot. A permit's answer is handed over only once it has one again. */
  suspends: boolean;
  askedAt: Instant;
  answeredAt: Instant | null;
}

export const QUESTION_LIMITS = { text: 4000, choices: 10, choice: 200 };
export const PERMIT_CHOICES = ["allow", "deny"];

const SYNONYMS: Record<string, string> = { yes: "allow", y: "allow", no: "deny", n: "deny" };

/** A choice may be given by its number or in any letter case. Any other text stands, unless no agent would read it. */
export function readAnswer({ choices, permit, key }: Question, given: string): string | undefined {
  const word = given.trim().toLowerCase();
  const named = permit && Object.hasOwn(SYNONYMS, word) ? SYNONYMS[word] : word;
  const choice =
    choices.find((each) => each.toLowerCase() === named) ??
    (/^\d+$/.test(word) ? choices[Number(word) - 1] : undefined);
  return choice ?? (permit || key ? undefined : given);
}

/** Why a worker has ended its turn without finishing. */
export type Parking =
  | { kind: "question" }
  | { kind: "task"; task: string; reason: string }
  | { kind: "time"; until: Instant; reason: string }
  | { kind: "person"; reason: string }
  | { kind: "impossible"; reason: string };

export function explainQuestion({ id, text }: Pick<Question, "id" | "text">): { reason: string; fix: string } {
  return { reason: `question ${id} needs an answer: ${oneLine(text, 300)}`, fix: `towline question show ${id}` };
}
