import { TowlineError } from "../core/errors.ts";
import type { Plan, Project } from "../core/plan.ts";
import { ownerIdOf } from "../core/replica-id.ts";
import { isSeat, taskOfSeat } from "../core/seat.ts";
import type { Task } from "../core/task.ts";
import { shortIdOf } from "../core/task.ts";
import { listOf, oneLine } from "../core/text.ts";
import { newestPlans, planNamed, plans } from "../store/plans.ts";
import { findProject } from "../store/projects.ts";
import { seesPlan, seesTask } from "../store/sight.ts";
import { tasks, tasksWithShortId } from "../store/tasks.ts";
import { notFound } from "./access/unseen.ts";
import type { Context } from "./context.ts";
import { type Field, requiredText, text } from "./operation.ts";

export const taskField: Field<string> = requiredText("A task's full id, <plan>/<task>, or its short id");
export const planField: Field<string | undefined> = text("A plan's id; needed only when this project has several");

async function currentProject(context: Context): Promise<Project | undefined> {
  // A full id needs no git, and loading it would be a good part of a quick command's time.
  const { findRepository } = await import("../git/repository.ts");
  const repository = await findRepository(context.cwd, context.environment());
  return repository && findProject(context.store, repository.gitDir);
}

/** A short id that several tasks have is looked for in the current project. A branch's name is taken too. */
export async function findTask(context: Context, given: string): Promise<Task> {
  const task = await taskNamed(context, given);
  context.subject ??= { plan: task.plan, task: task.id };
  return task;
}

async function taskNamed(context: Context, given: string): Promise<Task> {
  const { store, identity } = context;
  const id = given.normalize("NFC");
  // A replica's worker knows only its task's id.
  const own = "task" in identity && [ownerIdOf(identity.task), shortIdOf(ownerIdOf(identity.task))].includes(id);
  if (own) return tasks.get(store, identity.task);
  const exact =
    tasks.find(store, isSeat(id) && !id.includes("/") ? taskOfSeat(id) : given) ??
    tasks.find(store, id) ??
    tasks.find(store, id.replace(/^towline\//, ""));
  if (exact && seesTask(store, identity, exact.id)) return exact;
  const matches = tasksWithShortId(store, given).filter((task) => seesTask(store, identity, task.id));
  const project = matches.length > 1 ? await currentProject(context) : undefined;
  const here = matches.filter((task) => plans.get(store, task.plan).project === project?.id);
  const [task, ...others] = here.length > 0 ? here : matches;
  if (!task) throw notFound(context, `task "${oneLine(given, 120)}"`, "towline task list");
  if (others.length === 0) return task;
  const ids = listOf([task, ...others].map((match) => match.id));
  throw new TowlineError("ambiguous", `"${given}" could be ${ids}. Give the full id.`, "towline task list");
}

/** With no id, a lead's own plan, or else the current project's only plan, or with `orNewest` its newest. */
export async function findPlan(context: Context, id: string | undefined, { orNewest = false } = {}): Promise<Plan> {
  const { identity } = context;
  const plan = await planMeant(context, id ?? (identity.role === "lead" ? identity.plan : undefined), orNewest);
  context.subject ??= { plan: plan.id, task: null };
  return plan;
}

async function planMeant(context: Context, id: string | undefined, orNewest: boolean): Promise<Plan> {
  const { store, identity } = context;
  const ifSeen = (plan: Plan | undefined): Plan | undefined =>
    plan && seesPlan(store, identity, plan.id) ? plan : undefined;
  const exact = id === undefined ? undefined : ifSeen(plans.find(store, id));
  if (exact) return exact;
  const project = await currentProject(context);
  const candidates = id === undefined ? newestPlans(store, 6, project?.id, identity) : [];
  const [plan, ...others] = id !== undefined && project ? [ifSeen(planNamed(store, project.id, id))] : candidates;
  if (!plan && id === undefined) throw new TowlineError("not_found", "There is no plan here yet.", "towline plan list");
  if (!plan) throw notFound(context, `plan "${oneLine(id ?? "", 120)}"`, "towline plan list");
  if (others.length === 0 || orNewest) return plan;
  throw new TowlineError(
    "ambiguous",
    `Say which plan: ${candidates.map((each) => each.id).join(", ")}.`,
    "towline plan list",
  );
}

export interface Target {
  plan: Plan;
  /** Undefined when the whole plan is meant. */
  task: Task | undefined;
  /** The plan's id, or the task's full id. */
  id: string;
}

/** A plan or a task. A word that could be either is the plan, and the task has its full id. */
export async function findTarget(context: Context, given: string | undefined): Promise<Target> {
  const plan = await findPlan(context, given).catch((error: unknown) => {
    if (given === undefined || !(error instanceof TowlineError) || error.code !== "not_found") throw error;
  });
  if (plan) return { plan, task: undefined, id: plan.id };
  const task = await findTask(context, given ?? "").catch((error: unknown) => {
    if (!(error instanceof TowlineError) || error.code !== "not_found") throw error;
    throw new TowlineError(
      "not_found",
      `There is no plan or task "${oneLine(given ?? "", 120)}".`,
      "towline task list",
    );
  });
  return { plan: plans.get(context.store, task.plan), task, id: task.id };
}

/** For a command that makes sense only for work. */
export function asWork<Found extends { id: string }>(found: Found): Found {
  if (isSeat(found.id))
    throw new TowlineError("usage", `${found.id} is a seat, which this command does not take.`, "towline seat list");
  return found;
}
