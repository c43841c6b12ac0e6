import type { TemplateValues } from "../core/branch-name.ts";
import { branchName, templateValues } from "../core/branch-name.ts";
import type { Delivery } from "../core/delivery.ts";
import { isFork, newDelivery } from "../core/delivery.ts";
import type { Expected } from "../core/mismatch.ts";
import type { Base } from "../core/plan.ts";
import type { Task } from "../core/task.ts";
import { shortCommit } from "../core/text.ts";
import { currentCombination, deliveredOn } from "./combinations.ts";
import { bases, isFirstInProject, plans } from "./plans.ts";
import { readings } from "./readings.ts";
import type { Store } from "./store.ts";
import { Table } from "./table.ts";
import { hasUnfinishedTask, inLandingOrder, parentsOf, tasks, tasksOnBranch } from "./tasks.ts";

export const deliveries = new Table<Delivery>(
  "deliveries",
  [
    "dismissed",
    "joins",
    "taking",
    "verifications",
    "reported",
    "adoptions",
    "notes",
    "onBoard",
    "ci",
    "comments",
    "pause",
  ],
  ["reopens", "watched"],
);

/** Under `pullRequests: single`. A task's id always has a slash, so the two cannot meet. */
export const idOfWhole = (base: number): string => `base ${base}`;

export function isWhole({ id, base }: Delivery): boolean {
  return id === idOfWhole(base);
}

export function wholeDeliveryOf(store: Store, base: number): Delivery | undefined {
  return deliveries.find(store, idOfWhole(base));
}

export function deliveryOf(store: Store, { id, base }: Task): Delivery | undefined {
  return deliveries.first(store, "WHERE id IN (?, ?)", id, idOfWhole(base));
}

export function ensureDelivery(store: Store, task: Task): Delivery {
  const known = deliveryOf(store, task);
  if (known) return known;
  const { id, plan, base } = task;
  const isSingle = bases.get(store, base).forge?.pullRequests === "single";
  const place = isSingle ? { id: idOfWhole(base), branch: wholeBranch(store, task) } : { id, branch: task.branch };
  deliveries.insert(store, newDelivery({ plan, base, task: id, ...place }));
  return deliveries.get(store, place.id);
}

/** For the templates of a pull request that has all of a plan. */
export function wholeValues(store: Store, plan: string): TemplateValues {
  return templateValues(
    plan,
    "all",
    plans.get(store, plan).title,
    readings.find(store, plan)?.work.tracker?.ref ?? null,
  );
}

function wholeBranch(store: Store, { plan, base, spec }: Task): string {
  const name = branchName(spec.settings.branch, wholeValues(store, plan));
  const own = bases.get(store, base);
  const isFree = isFirstInProject(store, own) && tasksOnBranch(store, own.project, name).length === 0;
  return isFree ? name : `${name}-${base}`;
}

/** Changes a delivery as it is now, since a command may have changed it while the forge was being asked. */
export function changeDelivery(
  store: Store,
  id: string,
  change: Partial<Delivery> | ((delivery: Delivery) => Partial<Delivery>),
): Delivery {
  return store.write(() => {
    deliveries.update(store, id, typeof change === "function" ? change(deliveries.get(store, id)) : change);
    return deliveries.get(store, id);
  });
}

/** A pull request that has dropped out looks like any other, unless it is known to have been on its way. */
export function noteLanding(store: Store, id: string, head: string): void {
  changeDelivery(store, id, ({ ci }) =>
    ci.landing?.head === head ? {} : { ci: { ...ci, landing: { head, since: store.now() } } },
  );
}

export function watchedDeliveries(store: Store, base: number): Delivery[] {
  return deliveries.all(store, "WHERE base = ? AND watched ORDER BY number", base);
}

export function countWatched(store: Store, base: number): number {
  return deliveries.count(store, "WHERE base = ? AND watched", base);
}

export function pausedDeliveries(store: Store, plan: string): Delivery[] {
  return deliveries.all(store, "WHERE plan = ? AND pause IS NOT NULL", plan);
}

export function hasPushed(store: Store, base: number): boolean {
  return (
    deliveries.first(store, "WHERE base = ? AND coalesce(pushed, pushing, number) IS NOT NULL", base) !== undefined
  );
}

/** Whether checks are under way on a pull request that is as it was delivered. */
export function awaitsChecks(store: Store, base: number): boolean {
  const sql = `JOIN tasks ON tasks.id = task WHERE deliveries.base = ? AND watched AND status = 'delivered'
    AND published IS NOT NULL AND (coalesce(ci ->> '$.verdict.kind', 'pending') = 'pending' OR comments ->> '$.answering' IS NOT NULL)`;
  return deliveries.all(store, sql, base).some((delivery) => isCurrent(store, delivery));
}

/** The tasks whose work a delivery holds, in landing order. */
export function tasksIn(store: Store, delivery: Delivery): Task[] {
  if (!isWhole(delivery)) return [tasks.get(store, delivery.task)];
  return inLandingOrder(store, deliveredOn(store, bases.get(store, delivery.base)));
}

/** All a base's tasks in one commit, once none is to come and they have passed together. */
export function wholeCommit(store: Store, base: Base): string | undefined {
  const delivered = hasUnfinishedTask(store, base.plan) ? [] : deliveredOn(store, base);
  const combination = delivered.length > 0 ? currentCombination(store, base, delivered) : undefined;
  return (combination?.outcome?.kind === "passed" && combination.commit) || undefined;
}

/** Whether the pull request has been read back with its tasks' work as that is now. */
export function isCurrent(store: Store, delivery: Delivery): boolean {
  const { published, base } = delivery;
  if (isWhole(delivery)) return published === wholeCommit(store, bases.get(store, base));
  const { status, head } = tasks.get(store, delivery.task);
  return status === "delivered" && published !== null && published === head;
}

/** The branch that a task's pull request is to be merged into. With a `commit`, it is there only to show a join. */
export function targetOf(store: Store, task: Task): { branch: string; commit?: string } {
  const { name, forge } = bases.get(store, task.base);
  const parents = parentsOf(store, task.id);
  const [below, ...others] = parents.filter(({ landed }) => landed === null);
  if (!below || forge?.pullRequests !== "each" || isFork(forge)) return { branch: name };
  const commit = task.parent ?? (parents.length === 1 ? below.head : null);
  if (others.length > 0 || commit !== (task.builtOn[below.id] ?? below.head))
    return commit
      ? { branch: `${deliveryOf(store, task)?.branch ?? task.branch}-base-${shortCommit(commit)}`, commit }
      : { branch: "a join of its needs" };
  const delivery = deliveryOf(store, below);
  return delivery?.number && delivery.reported?.state !== "merged"
    ? { branch: delivery.branch }
    : targetOf(store, below);
}

export function expectedOf(store: Store, delivery: Delivery): Expected {
  const repo = bases.get(store, delivery.base).forge?.push.repo ?? "";
  return { delivery, repo, target: targetOf(store, tasks.get(store, delivery.task)).branch };
}

export function deliveryOnBranch(store: Store, { project }: Base, branch: string): Delivery | undefined {
  const sql = "JOIN bases ON bases.id = base WHERE project = ? AND branch = ? AND watched";
  return deliveries.first(store, sql, project, branch);
}

/** Whether Towline has put an agent's commits on a branch of this name, here or on the forge. */
export function isTaskBranch(store: Store, project: number, branch: string): boolean {
  const sql = "JOIN bases ON bases.id = base WHERE project = ? AND branch = ?";
  return (
    tasksOnBranch(store, project, branch).length > 0 || deliveries.first(store, sql, project, branch) !== undefined
  );
}
