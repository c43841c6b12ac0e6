import { TowlineError } from "../../core/errors.ts";
import { explainPlan } from "../../core/explain.ts";
import type { Task } from "../../core/task.ts";
import { withoutStop } from "../../core/text.ts";
import { plans } from "../../store/plans.ts";
import type { Store } from "../../store/store.ts";
import { tasks } from "../../store/tasks.ts";
import type { Context } from "../context.ts";
import type { Outcome } from "../operation.ts";
import { summariseTask, type TaskSummary } from "../plan/summary.ts";
import { explainRest } from "../seat/explain.ts";

export type TaskOutcome = TaskSummary & Outcome;

export function outcomeOf(store: Store, id: string, lines: string[], next: string | null): TaskOutcome {
  const task = tasks.get(store, id);
  return { ...summariseTask(store, task, plans.get(store, task.plan), true), message: lines.join("\n"), next };
}

/** For a command that lets a task go on: says if something else still stands in its way. */
export function goesOn(store: Store, id: string, lines: string[]): TaskOutcome {
  const task = tasks.get(store, id);
  const { plan, held } = task;
  const { reason, fix } =
    explainRest(store, task) ??
    (held ? { reason: "it is held", fix: `towline task release ${id}` } : explainPlan(plans.get(store, plan), true));
  return outcomeOf(
    store,
    id,
    reason ? [...lines, `Nothing will start yet: ${reason}.`] : lines,
    reason ? fix : `towline plan show ${plan} --watch`,
  );
}

export function refusal({ id }: Task, why: string, fix = `towline task show ${id}`): TowlineError {
  return new TowlineError("refused", `${id} ${withoutStop(why)}.`, fix);
}

/** For a command that would cause more work on the task. */
export function refuseIfFinal(task: Task): void {
  if (task.status === "archived") throw refusal(task, "is archived, which is final");
  if (task.fate)
    throw refusal(
      task,
      `is a replica that has ended, so more work is for ${task.replicaOf}`,
      `towline task show ${task.replicaOf}`,
    );
  if (task.status === "landed") throw refusal(task, "has landed, so more work on it is a new task in the plan");
}

/** It may have been merged by hand, which no controller has seen yet. */
export async function refuseIfLanded(context: Context, task: Task): Promise<void> {
  if (task.status === "delivered")
    (await (await import("../landings.ts")).withLandings(context, [task])).forEach(refuseIfFinal);
}
