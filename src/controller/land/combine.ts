import type { Combination, CombinedCheck, CombinedOutcome } from "../../core/combination.ts";
import { explainOutcome } from "../../core/combination.ts";
import { TASK_VARIABLES } from "../../core/diagnosis.ts";
import type { Base } from "../../core/plan.ts";
import { commitsOf } from "../../core/stack.ts";
import type { Task } from "../../core/task.ts";
import { copyRef } from "../../git/delivery.ts";
import { joinHeads } from "../../git/join.ts";
import type { Landed } from "../../git/landing.ts";
import { buildLanding } from "../../git/landing.ts";
import { keep } from "../../git/merge.ts";
import { combinationKey, combinations, combinedRef, deliveredOn, dropCombinations } from "../../store/combinations.ts";
import { recordEvent } from "../../store/events.ts";
import { currentEvidence } from "../../store/evidence.ts";
import { clashOf, currentCommits, landersOf } from "../../store/landing.ts";
import { bases } from "../../store/plans.ts";
import type { Store } from "../../store/store.ts";
import { inLandingOrder, tasks } from "../../store/tasks.ts";
import type { Controller, Site } from "../controller.ts";
import { siteOf } from "../controller.ts";
import { jobsOf } from "../verify/results.ts";
import { poolOf } from "../worktrees.ts";

/** One commit that holds the base and the tasks, which must be in landing order. */
export async function combineHeads(
  { store }: Controller,
  { mirror, base }: Site,
  onto: string,
  some: readonly Task[],
): Promise<Landed> {
  if (some.every(({ landingDoubt }) => landingDoubt !== "reverted")) {
    const heads = [onto, ...some.map((task) => commitsOf(task).head)];
    const joined = await joinHeads(mirror, {
      heads,
      message: `Combine ${base.plan}`,
      current: currentCommits(store, base),
    });
    if ("commit" in joined) return { to: joined.commit, steps: [] };
  }
  // Slower, since it merges every task and not only the last of each stack. It can tell which one conflicts.
  const landed = await buildLanding(mirror, onto, landersOf(some, { squash: false }), { squash: false });
  if ("to" in landed) await keep(mirror, landed.to);
  return landed;
}

export async function startCombination(controller: Controller, baseId: number): Promise<void> {
  const { store, maintenance } = controller;
  const site = siteOf(controller, baseId);
  const { base, project, repository, mirror } = site;
  const order = inLandingOrder(store, deliveredOn(store, base));
  const built = await combineHeads(controller, site, base.commit, order);
  if ("to" in built)
    await maintenance.run(project, () =>
      copyRef(repository, mirror, built.to, combinedRef(store, base), { force: true }),
    );
  store.write(() => {
    dropCombinations(store, base);
    addCombination(store, base, { key: combinationKey(base, order), onto: base.commit, order, built, isWhole: true });
  });
}

/** For a combination that could not even be built. */
export function failCombination(store: Store, baseId: number, message: string): void {
  const base = bases.get(store, baseId);
  const key = combinationKey(base, deliveredOn(store, base));
  dropCombinations(store, base);
  const nothing = { tasks: [], commit: null, checks: [], search: null, interruptions: 0 };
  combinations.insert(store, {
    plan: base.plan,
    base: baseId,
    key,
    onto: base.commit,
    ...nothing,
    outcome: { kind: "error", message },
  });
}

export interface Combined {
  key: string | null;
  onto: string;
  order: readonly Task[];
  built: Landed;
  /** No task of the base is left out, so the final checks are due. */
  isWhole: boolean;
}

export function addCombination(store: Store, base: Base, { key, onto, order, built, isWhole }: Combined): number {
  const id = combinations.insert(store, {
    plan: base.plan,
    base: base.id,
    key,
    onto,
    tasks: order.map((task) => ({ id: task.id, head: commitsOf(task).head })),
    commit: "to" in built ? built.to : null,
    checks: checksOf(store, order, isWhole),
    search: null,
    interruptions: 0,
    outcome: null,
  });
  if ("conflict" in built) {
    const outcome = { kind: "clash", task: built.conflict.task, clash: clashOf(store, order, built.conflict) } as const;
    endCombination(store, combinations.get(store, id), outcome);
  }
  return id;
}

/** Every task's checks, each once. What a task was accepted without cannot be asked of the whole. */
function checksOf(store: Store, order: readonly Task[], isWhole: boolean): CombinedCheck[] {
  const waived = new Set(
    order.flatMap((task) => {
      const found = currentEvidence(store, task);
      const passed = found?.jobs.flatMap(({ command, problem }) => (problem ? [] : command)) ?? [];
      return found?.verdict === "accepted"
        ? jobsOf(task).flatMap(({ command }) => (passed.includes(command) ? [] : command))
        : [];
    }),
  );
  const checks = new Map<string, CombinedCheck>();
  const add = (task: Task, kind: CombinedCheck["kind"], command: string): void => {
    const isOwn = TASK_VARIABLES.test(command);
    const pool = poolOf(task);
    const key = JSON.stringify([pool, kind === "final", command, isOwn && task.id]);
    const shared = !isOwn && task.spec.settings.checks.includes(command);
    const state = kind !== "final" && waived.has(command) ? "waived" : "due";
    if (!checks.has(key)) checks.set(key, { task: task.id, kind, command, pool, shared, state });
  };
  for (const task of order) for (const { kind, command } of jobsOf(task)) add(task, kind, command);
  const last = isWhole ? order.at(-1) : undefined;
  if (last) for (const command of last.spec.settings.finalChecks) add(last, "final", command);
  return [...checks.values()];
}

export function endCombination(store: Store, combination: Combination, outcome: CombinedOutcome): void {
  const { id, plan, key, checks, tasks: held } = combination;
  combinations.update(store, id, { outcome, checks, search: null });
  if (outcome.kind === "clash") {
    const task = tasks.get(store, outcome.task);
    const isCurrent = task.status === "delivered" && held.some(({ head }) => head === task.head);
    if (isCurrent) tasks.update(store, task.id, { clash: outcome.clash });
  }
  if (key === null || (outcome.kind === "passed" && (held.length < 2 || checks.length === 0))) return;
  const { name } = bases.get(store, combination.base);
  const text =
    outcome.kind === "passed" ? "The tasks pass their checks together." : explainOutcome(outcome, name, "").reason;
  recordEvent(store, { plan, task: null, kind: "note", text });
}
