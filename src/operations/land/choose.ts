import { TowlineError } from "../../core/errors.ts";
import { isClosed, isWorkDone, releasesDependents, type Task } from "../../core/task.ts";
import { withoutStop } from "../../core/text.ts";
import { edgesFrom } from "../../store/edges.ts";
import { ancestorsOf, inLandingOrder, tasksOfPlan } from "../../store/tasks.ts";
import type { Context } from "../context.ts";
import type { Target } from "../find.ts";
import { withLandings } from "../landings.ts";
import { outcomeOf } from "../task/outcome.ts";

/** A task that was delivered, and is only being restacked or verified again, is waited for. */
function isLandable(task: Task): boolean {
  return (
    releasesDependents(task) || (task.copied !== null && isWorkDone(task) && !task.block && !isClosed(task.status))
  );
}

/** The tasks to land, in order. Those that git already shows as landed are among them, marked so. */
export async function chooseTasks(context: Context, { plan, task: named }: Target): Promise<Task[]> {
  const { store } = context;
  const all = await withLandings(context, inLandingOrder(store, tasksOfPlan(store, plan.id)));
  const wanted = named && new Set([named, ...ancestorsOf(store, named.id)].map(({ id }) => id));
  const chosen = new Map<string, Task>();
  for (const task of all.filter(({ id }) => wanted?.has(id) ?? true)) {
    const hasNeeds = task.landed !== null || edgesFrom(store, task.id).every(({ need }) => chosen.has(need));
    if (hasNeeds && (isLandable(task) || (named && task.status === "verifying"))) chosen.set(task.id, task);
  }
  if (named ? chosen.has(named.id) : chosen.size > 0) return [...chosen.values()];

  const lacking = all.find(({ id, status }) => !chosen.has(id) && (wanted?.has(id) ?? !isClosed(status)));
  const { reason, fix } = lacking ? outcomeOf(store, lacking.id, [], null) : { reason: null, fix: null };
  const why = lacking
    ? `${lacking.id} is ${lacking.status}${reason ? `: ${withoutStop(reason)}` : ""}`
    : "no task is delivered";
  throw new TowlineError("refused", `There is nothing to land, since ${why}.`, fix ?? `towline plan show ${plan.id}`);
}
