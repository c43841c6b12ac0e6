import type { Failure } from "../core/cause.ts";
import { type Combination, explainOutcome } from "../core/combination.ts";
import type { Base, Plan } from "../core/plan.ts";
import type { Task } from "../core/task.ts";
import { hashOf } from "../system/hash.ts";
import { basesOf, isFirstInProject } from "./plans.ts";
import type { Store } from "./store.ts";
import { Table } from "./table.ts";
import { tasksWithStatus } from "./tasks.ts";

export const combinations = new Table<Combination>("combinations", ["tasks", "checks", "search", "outcome"]);

export function openCombinations(store: Store, plan: string): Combination[] {
  return combinations.all(store, "WHERE plan = ? AND outcome IS NULL ORDER BY id", plan);
}

export function deliveredOn(store: Store, { plan, id }: Base): Task[] {
  return tasksWithStatus(store, plan, "delivered").filter(({ base }) => base === id);
}

export function combinationKey({ commit }: Base, delivered: readonly Task[]): string {
  const terms = delivered
    .toSorted((a, b) => (a.id < b.id ? -1 : 1))
    .map(({ id, head, spec: { contract, settings } }) => [
      [id, head, contract.checks, contract.smoke],
      [settings.finalChecks, settings.setup, settings.env],
    ]);
  return hashOf([commit, terms]);
}

/** The combination of a base's delivered tasks as they are now. */
export function currentCombination(store: Store, base: Base, delivered: readonly Task[]): Combination | undefined {
  const key = combinationKey(base, delivered);
  return combinations.first(store, "WHERE plan = ? AND base = ? AND key = ?", base.plan, base.id, key);
}

/** A base keeps one combination, besides those of landings. */
export function dropCombinations(store: Store, { plan, id }: Base): void {
  store.run("DELETE FROM combinations WHERE plan = ? AND base = ? AND key IS NOT NULL", plan, id);
  store.run(
    "UPDATE tasks SET clash = NULL WHERE plan = ? AND status = 'delivered' AND base = ? AND clash IS NOT NULL",
    plan,
    id,
  );
}

/** Has what failed be checked again. */
export function forgetFailedCombinations(store: Store, plan: string): void {
  store.run("DELETE FROM combinations WHERE plan = ? AND key IS NOT NULL AND outcome ->> '$.kind' != 'passed'", plan);
}

/** Where the user's repository has the plan's combined commit. A branch cannot have the name of its tasks' folder. */
export function combinedRef(store: Store, base: Base): string {
  return `refs/towline/combined/${base.plan}${isFirstInProject(store, base) ? "" : `@${base.id}`}`;
}

/** Why the plan's delivered tasks do not pass together, if that has been found. */
export function combinedProblem(
  store: Store,
  { id }: Plan,
): { reason: string; fix: string; failure: Failure | null } | undefined {
  for (const base of basesOf(store, id)) {
    const outcome = currentCombination(store, base, deliveredOn(store, base))?.outcome;
    if (!outcome || outcome.kind === "passed") continue;
    const failure =
      outcome.kind === "clash" ? outcome.clash.failure : outcome.kind === "failed" ? outcome.failure : null;
    return { ...explainOutcome(outcome, base.name, `towline plan start ${id}`), failure };
  }
  return undefined;
}
