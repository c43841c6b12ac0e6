import type { Instant } from "./task.ts";

/** What a lead is asked to plan. For `tasks`, the text lists a tracker's tasks, to which it may only add. */
export interface DraftRequest {
  kind: "sentence" | "document" | "tracker" | "tasks";
  /** A document's path or a tracker's URL. */
  source: string;
  text: string;
}

/** A lead's work on one plan, from the request to the user's approval. */
export interface Draft {
  /** The plan's, which is kept for it until it is stored. */
  id: string;
  /** As a plan's. */
  name: string;
  project: number;
  /** The same for the same request. */
  key: string;
  request: DraftRequest;
  file: string;
  /** The command that goes on with it, from any folder. */
  command: string;
  state: "drafting" | "failed" | "drafted" | "approved";
  /** Counts its changes, so that of two commands which wait for one answer only one acts on it. */
  round: number;
  /** What the user has asked to have changed, oldest first. */
  changes: string[];
  /** The last answer, if it was turned down. */
  rejected: { answer: unknown; faults: string[] } | null;
  /** These two count since the user last asked for something. */
  returns: number;
  questions: number;
  createdAt: Instant;
}

export const DRAFT_LIMITS = { returns: 3, questions: 3, tasks: 30, sentence: 8000, document: 100_000, faults: 30 };

/** What is made of a lead's answer. `text` is the file's. */
export type Judgement =
  | { kind: "question"; text: string; choices: string[] }
  | { kind: "faults"; faults: string[] }
  | { kind: "sound"; text: string };

export const NEW_ROUND = { state: "drafting", rejected: null, returns: 0, questions: 0 } satisfies Partial<Draft>;

/** A question too many counts as a fault, so that a lead which only asks comes to an end. */
export function withinLimits({ questions }: Draft, judgement: Judgement): Judgement {
  if (judgement.kind !== "question" || questions < DRAFT_LIMITS.questions) return judgement;
  return { kind: "faults", faults: ["You may ask no more questions. Take the likeliest meaning, and say which."] };
}

export function afterJudgement(draft: Draft, answer: unknown, judgement: Judgement): Draft {
  const next = { ...draft, round: draft.round + 1 };
  if (judgement.kind === "sound") return { ...next, state: "drafted", rejected: null };
  if (judgement.kind === "question") return { ...next, questions: draft.questions + 1 };
  const rejected = { answer, faults: judgement.faults.slice(0, DRAFT_LIMITS.faults) };
  return draft.returns < DRAFT_LIMITS.returns
    ? { ...next, rejected, returns: draft.returns + 1 }
    : { ...next, rejected, state: "failed" };
}

/** Repeating a command asks for nothing new, unless the lead had given up. */
export function isNewChange({ changes, state }: Draft, change: string): boolean {
  return changes.at(-1) !== change || state === "failed";
}
