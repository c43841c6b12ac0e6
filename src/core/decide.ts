import type { TurnEnd } from "./attempt.ts";
import type { Cause, Failure } from "./cause.ts";
import type { Clash } from "./stack.ts";
import { type Changes, isWorkDone, type NextAttempt, type Task, type TaskChange } from "./task.ts";

/** How often in a row a step is taken up again after its host or its agent died. */
export const MAX_INTERRUPTIONS = 3;

export function blocked(task: Task, cause: Cause): TaskChange {
  return { status: "blocked", block: { cause, during: task.status === "verifying" ? "verifying" : "working" } };
}

export function afterFailure(task: Task, failure: Failure, { mayRepair = true } = {}): TaskChange {
  const repair = { next: { kind: task.conflict ? "resolve" : "repair", failure }, interruptions: 0 } as const;
  if (mayRepair && task.repairsUsed < task.spec.settings.repairs) {
    return { ...repair, status: "ready", repairsUsed: task.repairsUsed + 1 };
  }
  return { ...repair, ...blocked(task, { kind: "failed", failure, repairs: task.repairsUsed }) };
}

/** An interruption uses up no repair. One that the user asked for is not counted at all. */
export function afterInterruption(task: Task, message: string, planned: boolean): TaskChange {
  const interruptions = task.interruptions + (planned ? 0 : 1);
  if (interruptions > MAX_INTERRUPTIONS) return blocked(task, { kind: "interruptions", message });
  return { status: task.status === "verifying" ? "verifying" : "ready", interruptions };
}

export interface Collected {
  head: string;
  changes: Changes;
  /** Why some of the work could not be committed. */
  failure: Failure | null;
}

export function afterCollection(task: Task, turn: TurnEnd, { head, changes, failure }: Collected): TaskChange {
  const facts = { head, changes, interruptions: 0, retries: null };
  const failed = failure ?? (turn.outcome === "failed" ? turn.failure : null);
  if (failed) return { ...facts, ...afterFailure(task, failed) };
  if (changes.total > 0) return { ...facts, status: "verifying", next: { kind: "work" } };
  return { ...facts, next: { kind: "work" }, ...blocked(task, { kind: "no-change" }) };
}

/** Takes up the step that was stopped, so that no attempt is paid for when only delivery or a check's host failed. */
export function retried(task: Task): TaskChange {
  const next = {
    ...task.next,
    retry: false,
    parkings: 0,
    lifted: undefined,
    ...(task.wait?.kind === "account" && task.wait.refusal.why === "ceiling" && { pastCeiling: true }),
  };
  const reset = { repairsUsed: 0, interruptions: 0, wait: null, next };
  const cause = task.block?.cause;
  if (cause?.kind === "outdated")
    return { ...reset, status: "ready", next: { ...next, none: isWorkDone(task), restack: "parents" } };
  if (cause?.kind === "inherited") {
    // The base may have been mended. If not, the user wants this task to mend it.
    const takenOn = [...task.takenOn, cause.failure.command];
    return { ...reset, status: "verifying", takenOn, next: { kind: "work", restack: "base" } };
  }
  if (task.block?.during === "verifying" && cause?.kind !== "failed") return { ...reset, status: "verifying" };
  const status = task.parent === null ? "waiting" : "ready";
  // The user has seen that the worktree is not as it was left, and goes on with what is there.
  if (cause?.kind === "disagreement")
    return { ...reset, status, next: { ...next, interrupted: undefined, woken: undefined } };
  return { ...reset, status };
}

/** `task` has its new contract already. When only its checks have changed, they run before an agent is paid again. */
export function edited(task: Task, keys: readonly string[]): TaskChange {
  const { failure } = task.next;
  const { checks, smoke } = task.spec.contract;
  const reset = { repairsUsed: 0, interruptions: 0, wait: null };
  if (isWorkDone(task) && keys.every((key) => key === "checks" || key === "smoke")) {
    return { ...reset, status: "verifying", next: { kind: "work" } };
  }
  const stillHolds = failure && [...checks, smoke].includes(failure.command);
  const next: NextAttempt = stillHolds
    ? task.next
    : {
        kind: task.conflict ? "resolve" : task.next.kind === "synthesis" ? "synthesis" : "work",
        interrupted: task.next.interrupted,
        woken: task.next.woken,
      };
  const conflict = task.conflict && { ...task.conflict, after: { kind: "work", edited: true } as const };
  return { ...reset, status: task.parent === null ? "waiting" : "ready", conflict, next: { ...next, edited: true } };
}

/** A replica keeps the parent that it shares with the others. */
export function startedOver(task: Task): TaskChange {
  return {
    status: "waiting",
    epoch: task.epoch + 1,
    parent: task.replicaOf === null ? null : task.parent,
    replication: null,
    builtOn: {},
    conflict: null,
    landingDoubt: null,
    head: null,
    changes: null,
    next: { kind: "work" },
    repairsUsed: 0,
    interruptions: 0,
    wait: null,
  };
}

/** Gives back a slot that the task may not use now. An automatic retry that was due becomes an ordinary attempt. */
export function unslotted(task: Task): TaskChange {
  return { status: "ready", next: { ...task.next, retry: false } };
}

/** The task as it must be seen by whatever may put it off, so that it comes back to its verification. */
export function withWorkDone(task: Task): Task {
  return task.status === "verifying" ? { ...task, next: { ...task.next, none: true } } : task;
}

/** It goes on once its parents are delivered, and is restacked first. */
export function displaced(task: Task): TaskChange {
  return { status: "waiting", next: { ...task.next, retry: false, none: isWorkDone(task) } };
}

/** Has a delivered task mend its clash, once it is built on what it clashes with. */
export function mendingClash({ failure }: Clash): TaskChange {
  const next: NextAttempt = failure ? { kind: "repair", failure } : { kind: "work", none: true };
  return { status: "ready", repairsUsed: 0, interruptions: 0, next: { ...next, restack: "base" } };
}
