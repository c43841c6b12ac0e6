import { describeFailure, type Failure } from "./cause.ts";
import type { Clash } from "./stack.ts";
import { shortIdOf } from "./task.ts";
import { listOf, oneLine } from "./text.ts";

export interface CombinedCheck {
  /** The first task that has it. */
  task: string;
  kind: "check" | "smoke" | "final";
  command: string;
  /** Checks with the same `setup` and `env` run together. */
  pool: string;
  /** Every task is held to it, and not only `task`. */
  shared: boolean;
  /** `waived`: a task was accepted without it. `superseded`: a task that needs its own made it fail. */
  state: "due" | "passed" | "waived" | "superseded";
}

/**
 * The search for the tasks that make a check fail. It halves the landing order twice: for the first task that the check
 * fails with, and then for the earlier one that it takes as well. Numbers count the tasks from the start of the order.
 */
export interface Search {
  check: CombinedCheck;
  failure: Failure;
  culprit: string | null;
  passesWith: number;
  failsWith: number;
}

export type CombinedOutcome =
  | { kind: "passed" }
  /** The clash is recorded on the task. */
  | { kind: "clash"; task: string; clash: Clash }
  /** A final check, or the setup, failed. */
  | { kind: "failed"; failure: Failure }
  | { kind: "error"; message: string };

/** Delivered tasks put together on their base, and the checks of that. */
export interface Combination {
  id: number;
  plan: string;
  base: number;
  /** Changes with the base's commit, a head or a check. Null for one that belongs to a landing. */
  key: string | null;
  onto: string;
  /** In landing order. */
  tasks: { id: string; head: string }[];
  /** Null when the tasks conflict. */
  commit: string | null;
  checks: CombinedCheck[];
  search: Search | null;
  interruptions: number;
  outcome: CombinedOutcome | null;
}

export function startSearch({ tasks }: Combination, check: CombinedCheck, failure: Failure): Search {
  const passesWith = tasks.findIndex(({ id }) => id === check.task);
  return { check, failure, culprit: null, passesWith, failsWith: tasks.length };
}

export function isNarrowed({ passesWith, failsWith }: Search): boolean {
  return failsWith - passesWith <= 1;
}

function middleOf({ passesWith, failsWith }: Search): number {
  return Math.floor((passesWith + failsWith) / 2);
}

/** The tasks to try the check with next. */
export function nextProbe({ tasks }: Combination, search: Search): Combination["tasks"] {
  return tasks.filter(({ id }, index) => index < middleOf(search) || id === search.culprit);
}

export function afterProbe(search: Search, passed: boolean): Search {
  return { ...search, [passed ? "passesWith" : "failsWith"]: middleOf(search) };
}

/** The task that the search has closed in on. Undefined when it is the base. */
export function foundBy({ tasks }: Combination, { failsWith }: Search): string | undefined {
  return tasks[failsWith - 1]?.id;
}

/** Goes on to look for what the culprit clashes with, which may be the base alone. */
export function withCulprit(search: Search, culprit: string): Search {
  return { ...search, culprit, passesWith: -1, failsWith: search.failsWith - 1 };
}

/** The checks that run next, in one worktree. */
export function dueChecks({ checks }: Combination): CombinedCheck[] {
  const due = checks.filter(({ state }) => state === "due");
  return due.filter(({ pool }) => pool === due[0]?.pool);
}

export function describeClash(task: string, baseName: string, clash: Clash): string {
  const names = listOf([...(clash.with.length > 0 ? clash.with.map(shortIdOf) : [baseName]), shortIdOf(task)]);
  if (!clash.failure) return `${names} conflict in ${listOf(clash.files)}`;
  const how = clash.with.length > 0 ? "pass alone and fail together" : "fail together";
  return `${names} ${how}: ${describeFailure(clash.failure)}`;
}

/** Why a combination did not pass, and the way on. `again` is the command that checks it once more. */
export function explainOutcome(
  outcome: Exclude<CombinedOutcome, { kind: "passed" }>,
  baseName: string,
  again: string,
): { reason: string; fix: string } {
  if (outcome.kind === "clash")
    return { reason: describeClash(outcome.task, baseName, outcome.clash), fix: `towline task retry ${outcome.task}` };
  if (outcome.kind === "error")
    return { reason: `the tasks could not be checked together: ${outcome.message}`, fix: again };
  const reason = `the tasks fail together: ${describeFailure(outcome.failure)}. Send that to the task that should mend it, or check again`;
  return { reason, fix: again };
}

/** A sentence on each check that the combination was not held to. */
export function describeLeftOut(checks: readonly Pick<CombinedCheck, "task" | "command" | "state">[]): string[] {
  const why = { waived: "a task was accepted without it", superseded: "a task that needs its own made it fail" };
  const lines = checks.flatMap(({ command, state }) =>
    state === "waived" || state === "superseded"
      ? `\`${oneLine(command, 80)}\` was left out, since ${why[state]}.`
      : [],
  );
  const distinct = [...new Set(lines)];
  return distinct.length > 5 ? [...distinct.slice(0, 5), `So were ${distinct.length - 5} more.`] : distinct;
}
