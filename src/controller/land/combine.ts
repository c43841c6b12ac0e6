import {
  type Combination,
  type CombinedCheck,
  type CombinedOutcome,
  describeLeftOut,
  explainOutcome,
} from "../../core/combination.ts";
import { TASK_VARIABLES } from "../../core/diagnosis.ts";
import { footsOf } from "../../core/landing.ts";
import type { Base } from "../../core/plan.ts";
import { commitsOf } from "../../core/stack.ts";
import { isClosed, type Task } from "../../core/task.ts";
import { copyRef } from "../../git/delivery.ts";
import { holdsAll } from "../../git/history.ts";
import { joinHeads } from "../../git/join.ts";
import { buildLanding, type Landed } from "../../git/landing.ts";
import { keep } from "../../git/merge.ts";
import { combinationKey, combinations, combinedRef, deliveredOn, dropCombinations } from "../../store/combinations.ts";
import { recordEvent } from "../../store/events.ts";
import { currentEvidence } from "../../store/evidence.ts";
import { clashOf, currentCommits, landersOf } from "../../store/landing.ts";
import { bases } from "../../store/plans.ts";
import type { Store } from "../../store/store.ts";
import { inLandingOrder, tasks, tasksOfPlan } from "../../store/tasks.ts";
import { effect } from "../../system/effect.ts";
import { type Controller, type Site, siteOf } from "../controller.ts";
import { jobsOf } from "../verify/results.ts";
import { poolOf } from "../worktrees.ts";

/** One commit that holds the base and the tasks, which must be in landing order. */
export async function combineHeads(
  { store }: Controller,
  { mirror, base }: Site,
  onto: string,
  some: readonly Task[],
): Promise<Landed> {
  // After a revert, or in a base that was rewritten, git's own merge bases give another tree than a landing would.
  if (some.every(({ landingDoubt }) => landingDoubt !== "reverted") && (await holdsAll(mirror, onto, footsOf(some)))) {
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
      effect("deliver.combined", () =>
        copyRef(repository, mirror, built.to, combinedRef(store, base), { force: true }),
      ),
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

/** Whether these are all of the base's tasks that are not closed. */
export function coversBase(store: Store, { id, plan }: Base, ids: readonly string[]): boolean {
  return tasksOfPlan(store, plan).every((task) => task.base !== id || isClosed(task.status) || ids.includes(task.id));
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

/** Every task's checks. Those that tasks have in common run once, and a task's own stay together, in their order. */
function checksOf(store: Store, order: readonly Task[], isWhole: boolean): CombinedCheck[] {
  const accepted = order.flatMap((task) => {
    const found = currentEvidence(store, task);
    return found?.verdict === "accepted" ? { id: task.id, jobs: found.jobs } : [];
  });
  const acceptedFailures = new Set(
    accepted.flatMap(({ jobs }) => jobs.flatMap(({ command, problem }) => (problem ? command : []))),
  );
  const checks = new Map<string, CombinedCheck>();
  for (const task of order) {
    const pool = poolOf(task);
    const isShared = (command: string): boolean =>
      !TASK_VARIABLES.test(command) && task.spec.settings.checks.includes(command);
    const own = jobsOf(task).flatMap(({ command }) => (isShared(command) ? [] : command));
    const group = own.some((command) => TASK_VARIABLES.test(command)) ? task.id : own;
    const passed = accepted.find(({ id }) => id === task.id)?.jobs.filter(({ problem }) => !problem);
    for (const { kind, command } of jobsOf(task)) {
      const shared = isShared(command);
      // One task's acceptance says nothing of a check that all are held to, unless that very check failed.
      const isWaived = shared ? acceptedFailures.has(command) : passed?.every((job) => job.command !== command);
      const key = JSON.stringify([pool, command, shared || [group, isWaived]]);
      if (!checks.has(key))
        checks.set(key, { task: task.id, kind, command, pool, shared, state: isWaived ? "waived" : "due" });
    }
  }
  const last = isWhole ? order.at(-1) : undefined;
  const final = last?.spec.settings.finalChecks.map(
    (command): CombinedCheck => ({
      task: last.id,
      kind: "final",
      command,
      pool: poolOf(last),
      shared: true,
      state: "due",
    }),
  );
  return [...checks.values(), ...(final ?? [])];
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
    outcome.kind === "passed"
      ? ["The tasks pass their checks together.", ...describeLeftOut(checks)].join(" ")
      : explainOutcome(outcome, name, "").reason;
  recordEvent(store, { plan, task: null, kind: "note", text });
}
