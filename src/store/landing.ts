import { describeClash } from "../core/combination.ts";
import { TowlineError } from "../core/errors.ts";
import type { Claimant, Lander } from "../core/landing.ts";
import type { Base } from "../core/plan.ts";
import type { Clash, CurrentCommits } from "../core/stack.ts";
import { commitMessageOf, isClosed, isWorkDone, type Task } from "../core/task.ts";
import { touchedBy } from "./collisions.ts";
import { earlierDeliveries } from "./evidence.ts";
import type { Store } from "./store.ts";
import { ancestorsOf, inLandingOrder, tasks, tasksOfPlan } from "./tasks.ts";

/** What git needs to know of delivered tasks to merge them, in the order given. */
export function landersOf(tasks: readonly Task[], { squash }: { squash: boolean }): Lander[] {
  return tasks.map((task) => {
    const { id, parent, head, landingDoubt, builtOn, spec } = task;
    return {
      id,
      parent: parent ?? "",
      head: head ?? "",
      reverted: landingDoubt === "reverted",
      onJoin: Object.keys(builtOn).length > 1,
      message: squash ? commitMessageOf(task, "work") : `Merge ${task.branch}\n\n${spec.contract.title}`,
    };
  });
}

/** What git needs to know to look for a base's tasks in it. One that has work still to do cannot have landed. */
export function claimantsOf(store: Store, base: Base): Claimant[] {
  const done = tasksOfPlan(store, base.plan).filter(
    (task) =>
      task.base === base.id && task.head && (task.landed !== null || (isWorkDone(task) && !isClosed(task.status))),
  );
  return inLandingOrder(store, done).map(({ id, parent, head, builtOn, landed, landingDoubt, lookedAt }) => ({
    id,
    parent: parent ?? "",
    head: head ?? "",
    builtOn,
    earlier: earlierDeliveries(store, id, head),
    last: landed ? { state: "landed", commit: landed } : { state: landingDoubt ?? "absent" },
    lookedAt,
  }));
}

/** Whom a task's conflict is with: those before it that change the same files, and that it is not built on. */
export function clashOf(
  store: Store,
  order: readonly Task[],
  { task, files }: { task: string; files: string[] },
): Clash {
  const ancestors = new Set(ancestorsOf(store, task).map(({ id }) => id));
  const earlier = order.slice(
    0,
    order.findIndex(({ id }) => id === task),
  );
  const others = earlier.filter(({ id }) => !ancestors.has(id) && touchedBy(store, id, files).length > 0);
  return { with: others.map(({ id }) => id), files, failure: null };
}

/** For a command that was to show a base's delivered tasks together. */
export function noCombinedResult(
  store: Store,
  base: Base,
  order: readonly Task[],
  conflict: { task: string; files: string[] },
): TowlineError {
  const clash = describeClash(conflict.task, base.name, clashOf(store, order, conflict));
  return new TowlineError("refused", `There is no combined result: ${clash}.`, `towline plan show ${base.plan}`);
}

/** The commits that a plan's tasks stand on now. They are read only if git finds several merge bases. */
export function currentCommits(store: Store, { plan, commit }: Base): CurrentCommits {
  let commits: Set<string> | undefined;
  const read = (): string[] =>
    tasksOfPlan(store, plan).flatMap(({ landed, head, parent }) => (landed ? [] : [head ?? "", parent ?? ""]));
  return { base: commit, commits: () => (commits ??= new Set(read())) };
}

export function hasLandedTask(store: Store, { plan, id }: Base): boolean {
  return tasks.first(store, "WHERE plan = ? AND status = 'landed' AND base = ?", plan, id) !== undefined;
}
