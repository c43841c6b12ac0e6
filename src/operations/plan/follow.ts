import { TowlineError } from "../../core/errors.ts";
import { describeCounts } from "../../core/explain.ts";
import { eventsAfter } from "../../store/events.ts";
import { isControllerUp } from "../../system/doorbell.ts";
import type { Context } from "../context.ts";
import { watchPlan } from "../ring.ts";
import { boardOf, type PlanSummary, summarisePlan } from "./summary.ts";

export async function currentSummary(context: Context, plan: string): Promise<PlanSummary> {
  return summarisePlan(context.store, plan, await isControllerUp(context.home));
}

/** Shows the plan, from the event after `since`, until nothing more can move or the caller leaves. */
export async function followPlan(context: Context, plan: string, since: number): Promise<PlanSummary> {
  const { store } = context;
  const display = await context.surface.display();
  let seen = since;
  const show = (): boolean => {
    const events = eventsAfter(store, plan, seen);
    seen = events.at(-1)?.id ?? seen;
    display.update(events, (rows) => boardOf(store, plan, rows));
    return false;
  };
  try {
    await watchPlan(context, plan, show, display.left);
  } finally {
    display.close();
  }
  return currentSummary(context, plan);
}

export function requireDone<Summary extends PlanSummary>(summary: Summary): Summary {
  const { id, done, running, reason, counts } = summary;
  if (done) return summary;
  const state = running ? "is still running" : `is not finished${reason ? `, because ${reason}` : ""}`;
  const fix = running ? `towline plan show ${id} --watch` : summary.fix;
  throw new TowlineError("unfinished", `${id} ${state}: ${describeCounts(counts)}.`, fix, summary);
}
