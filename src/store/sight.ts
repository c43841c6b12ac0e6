import type { Identity } from "../core/identity.ts";
import type { Store, Value } from "./store.ts";
import { AMONG } from "./table.ts";

// What each role may see, as conditions for a query, so that nothing else is ever counted.

export type Condition = [sql: string, ...values: Value[]];

/** For a query that has a task's id in `column`. A seat's task goes with its plan or project. */
export function tasksInSight(identity: Identity, column: string): Condition {
  const where = (sql: string): string =>
    `EXISTS (SELECT 1 FROM tasks AS seen JOIN bases ON bases.id = seen.base WHERE seen.id = ${column} AND ${sql})`;
  switch (identity.role) {
    case "user":
      return ["1"];
    case "operator":
      return [where(`bases.project ${AMONG}`), JSON.stringify(identity.projects)];
    case "lead":
      return [where("seen.plan IN (?, ?)"), identity.plan, identity.seat];
    default:
      return [`${column} = ?`, identity.task];
  }
}

/** For a query of `plans`. An operator has a plan as a whole only if it has all the plan's projects. */
export function plansInSight(identity: Identity): Condition {
  switch (identity.role) {
    case "user":
      return ["1"];
    case "operator": {
      const projects = JSON.stringify(identity.projects);
      const elsewhere = `SELECT 1 FROM bases WHERE bases.plan = plans.id AND bases.project NOT ${AMONG}`;
      return [`plans.project ${AMONG} AND NOT EXISTS (${elsewhere})`, projects, projects];
    }
    case "lead":
      return ["plans.id IN (?, ?)", identity.plan, identity.seat];
    default:
      return ["0"];
  }
}

/** For a query of `projects`. */
export function projectsInSight(identity: Identity): Condition {
  if (identity.role === "operator") return [`projects.id ${AMONG}`, JSON.stringify(identity.projects)];
  if (identity.role !== "lead") return [identity.role === "user" ? "1" : "0"];
  return ["projects.id IN (SELECT project FROM bases WHERE plan IN (?, ?))", identity.plan, identity.seat];
}

function hasRow(store: Store, table: string, id: Value, [sql, ...values]: Condition): boolean {
  return store.all(`SELECT 1 FROM ${table} WHERE id = ? AND ${sql}`, id, ...values).length > 0;
}

export function seesTask(store: Store, identity: Identity, id: string): boolean {
  return identity.role === "user" || hasRow(store, "tasks", id, tasksInSight(identity, "tasks.id"));
}

export function seesPlan(store: Store, identity: Identity, id: string): boolean {
  return identity.role === "user" || hasRow(store, "plans", id, plansInSight(identity));
}

export function seesProject(store: Store, identity: Identity, id: number): boolean {
  return identity.role === "user" || hasRow(store, "projects", id, projectsInSight(identity));
}
