import type { CiVerdict } from "./ci.ts";
import { describeVerdict } from "./ci.ts";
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

/** Why a task may not start, or start over. */
export function explainGates(
  { id, drift, attempts }: Task,
  { gates, repo, again }: ForgeFacts,
  base: string,
): Explanation | undefined {
  if (drift && attempts === 0)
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

const ADVICE: Partial<Record<CiVerdict["kind"], [advice: string, command: string]>> = {
  conflict: ["a retry has its worker resolve that", "task retry"],
  inherited: ["mend it there and the task follows, or accept it as it is", "task accept"],
  overdue: ["see why on the forge and have it read again, or accept it", "delivery verify"],
  stopped: ["run it again on the forge and have it read again, or retry or accept the task", "delivery verify"],
  unreadable: ["start the plan with a token that can, or look at them yourself and accept it", "task accept"],
};

/** For checks that cannot turn green without a person. */
export function explainVerdict({
  task,
  target,
  ci: { verdict },
}: Delivery): { reason: string; fix: string } | undefined {
  const way = verdict && ADVICE[verdict.kind];
  return way
    ? { reason: `${describeVerdict(verdict, target ?? "its base")}; ${way[0]}`, fix: `towline ${way[1]} ${task}` }
    : undefined;
}

/** What keeps a delivered task's pull request from being green and at rest. */
export function explainPull({ id }: Task, delivery: Delivery): Explanation | undefined {
  const { task, number, ci, comments } = delivery;
  if (number === null || task !== id) return undefined;
  const offer = comments.offered.length > 0 && {
    reason: `it has ${describeRemarks(comments.offered)}; a retry hands that to its worker`,
    fix: `towline task retry ${id}`,
  };
  const pending = ci.verdict?.kind === "pending" ? { reason: describeVerdict(ci.verdict, ""), fix: null } : undefined;
  return explainVerdict(delivery) ?? (offer || pending);
}

/** A forge takes no second pull request for commits that it has merged. */
export function explainReverted(id: string, base: string): { reason: string; fix: string } {
  return {
    reason: `it was in ${base}, and has been reverted; undo the revert, or have the task done anew`,
    fix: `towline task retry ${id} --fresh`,
  };
}
