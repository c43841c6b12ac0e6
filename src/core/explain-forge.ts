import type { CiVerdict } from "./ci.ts";
import { describeVerdict, needsPerson } from "./ci.ts";
import { describeRemarks } from "./comments.ts";
import type { Delivery } from "./delivery.ts";
import type { Explanation } from "./explain.ts";
import type { TaskGate } from "./gate.ts";
import { describeGate } from "./gate.ts";
import { explainQuestion } from "./question.ts";
import type { Task } from "./task.ts";
import { listOf } from "./text.ts";
import type { DriftChange } from "./work.ts";

/** What a task has to do with a forge. */
export interface ForgeFacts {
  delivery: Delivery | undefined;
  /** Those that are still open. */
  gates: TaskGate[];
  repo: string;
  /** The command that reads the plan's issues again. */
  again: string;
}

export function describeDrift(changes: readonly DriftChange[]): string {
  if (changes.includes("added")) return "is new";
  if (changes.includes("reopened")) return "has been reopened";
  if (changes.includes("removed")) return "is no longer a member";
  return changes.includes("closed") ? "is closed" : `has changed its ${listOf(changes)}`;
}

/** Why a task that has not started may not. */
export function explainGates(
  { id, drift }: Task,
  { gates, repo, again }: ForgeFacts,
  base: string,
): Explanation | undefined {
  if (drift)
    return {
      reason: `its issue ${describeDrift(drift)}, which is drift that needs your consent`,
      fix: `${again} --yes`,
    };
  const [question] = gates.flatMap(({ gate }) => (gate.kind === "question" ? gate : []));
  if (question) return explainQuestion(question);
  const names = gates.flatMap(({ gate, seen }) =>
    gate.kind === "question" ? [] : describeGate(gate, seen, repo, base),
  );
  return names.length > 0
    ? { reason: `waits at a gate: ${names.slice(0, 5).join("; ")}`, fix: `towline task release ${id}` }
    : undefined;
}

/** For a task that has started, and so keeps its packet. */
export function explainDrift({ id, drift }: Task): Explanation | undefined {
  if (!drift) return undefined;
  const reason = `its issue ${describeDrift(drift)} since it started, which is drift that it has not been told of`;
  if (drift.includes("removed") || drift.includes("closed")) return { reason, fix: `towline task cancel ${id}` };
  return { reason, fix: `towline task retry ${id} --edit${drift.includes("needs") ? " --fresh" : ""}` };
}

const ADVICE: Partial<Record<CiVerdict["kind"], string>> = {
  conflict: "a retry has its worker resolve that",
  inherited: "mend it there, and the task follows",
  overdue: "see why on the forge, then have it read again",
  stopped: "run it again on the forge, then have it read again",
};

/** What keeps a delivered task's pull request from being green and at rest. */
export function explainPull({ id }: Task, { task, number, target, ci, comments }: Delivery): Explanation | undefined {
  if (number === null || task !== id) return undefined;
  const { verdict } = ci;
  const said = verdict && describeVerdict(verdict, target ?? "its base");
  const retry = `towline task retry ${id}`;
  if (verdict && needsPerson(verdict)) {
    const fix = verdict.kind === "conflict" ? retry : `towline delivery verify ${id}`;
    return { reason: `${said}; ${ADVICE[verdict.kind]}`, fix };
  }
  if (comments.offered.length > 0)
    return { reason: `it has ${describeRemarks(comments.offered)}; a retry hands that to its worker`, fix: retry };
  return verdict?.kind === "pending" || verdict?.kind === "unreadable" ? { reason: said, fix: null } : undefined;
}
