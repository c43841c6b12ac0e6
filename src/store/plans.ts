import { type Identity, USER } from "../core/identity.ts";
import type { Base, Plan } from "../core/plan.ts";
import { plansInSight } from "./sight.ts";
import type { Store } from "./store.ts";
import { AMONG, Table } from "./table.ts";

export const plans = new Table<Plan>(
  "plans",
  ["flags", "stop", "environment", "disk", "budget", "raisedBudget", "thresholds"],
  ["keepAwake", "moving", "extraUsage", "awaitsMachine"],
);
export const bases = new Table<Base>("bases", ["forge"]);

export function planNamed(store: Store, project: number, name: string): Plan | undefined {
  return plans.first(store, "WHERE project = ? AND name = ?", project, name);
}

/** Ignores case, because ids become folders and branches on file systems that do. */
export function planLike(store: Store, id: string): Plan | undefined {
  return plans.first(store, "WHERE id = ? COLLATE NOCASE", id);
}

/** Leaves out the plans that store seats. */
export const OF_WORK = "NOT instr(id, '@')";

export function newestPlans(store: Store, limit: number, project?: number, reader: Identity = USER): Plan[] {
  const [inSight, ...values] = plansInSight(reader);
  const rest = `${OF_WORK} AND ${inSight} ORDER BY createdAt DESC LIMIT ?`;
  return project === undefined
    ? plans.all(store, `WHERE ${rest}`, ...values, limit)
    : plans.all(store, `WHERE project = ? AND ${rest}`, project, ...values, limit);
}

export function countPlans(store: Store, reader: Identity): number {
  const [inSight, ...values] = plansInSight(reader);
  return plans.count(store, `WHERE ${OF_WORK} AND ${inSight}`, ...values);
}

export function movingPlans(store: Store): Plan[] {
  return plans.all(store, "WHERE moving ORDER BY createdAt");
}

/** Those of the plans that have a `notify` command. */
export function plansThatNotify(store: Store, among: readonly string[]): string[] {
  const sql = `SELECT id FROM plans WHERE id ${AMONG} AND notify IS NOT NULL`;
  return store.all<{ id: string }>(sql, JSON.stringify(among)).map(({ id }) => id);
}

export function plansLackingEnvironment(store: Store): Plan[] {
  return plans.all(store, "WHERE lacks = 'environment'");
}

/** Has the controller look at the plan afresh, once it is rung. */
export function wakePlan(store: Store, id: string): void {
  store.run("UPDATE plans SET wakes = wakes + 1, moving = 1, lacks = NULL WHERE id = ?", id);
  store.run("UPDATE worktrees SET warning = NULL WHERE plan = ? AND owed IS NOT NULL", id);
}

/** Like `wakePlan`, for a change that is all in the store, so that the repositories need not be read again. */
export function nudgePlan(store: Store, id: string): void {
  store.run("UPDATE plans SET moving = 1, lacks = NULL WHERE id = ? AND NOT moving AND status != 'draft'", id);
}

export function basesOf(store: Store, plan: string): Base[] {
  return bases.all(store, "WHERE plan = ? ORDER BY id", plan);
}

/** Whether it is its plan's first base in its project. The others need their ids in their refs and branches. */
export function isFirstInProject(store: Store, { id, plan, project }: Base): boolean {
  return basesOf(store, plan).find((base) => base.project === project)?.id === id;
}

/** Forgets the bases that a revision has left without a task or a worktree. */
export function dropUnusedBases(store: Store, plan: string): void {
  store.run(
    `DELETE FROM bases WHERE plan = ? AND id NOT IN
       (SELECT base FROM tasks WHERE plan = ? UNION SELECT base FROM worktrees WHERE plan = ?)`,
    plan,
    plan,
    plan,
  );
}
