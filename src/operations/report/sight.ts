import type { WaitingDraft } from "../../core/report/drafts.ts";
import type { PlanFacts } from "../../core/report/facts.ts";
import type { Finding } from "../../core/report/finding.ts";
import { seatOfPlan } from "../../core/seat.ts";
import { countMatches } from "../../store/catalog.ts";
import { seesPlan, seesTask } from "../../store/sight.ts";
import type { Context } from "../context.ts";

/** The plans that the reader may see. Of one that also works in other projects, an operator has its own tasks' counts. */
export function plansInSight({ store, identity }: Context, all: readonly PlanFacts[]): PlanFacts[] {
  return all.flatMap((of) => {
    if (seesPlan(store, identity, of.plan.id)) return of;
    if (identity.role !== "operator") return [];
    const counts = countMatches(store, { plan: of.plan.id, projects: identity.projects });
    return counts.size > 0 ? { ...of, counts: Object.fromEntries(counts) } : [];
  });
}

/** A draft has its seat before it has a plan. */
export function seesDraft({ store, identity }: Context, { id, isStored }: WaitingDraft): boolean {
  return seesPlan(store, identity, isStored ? id : seatOfPlan(id));
}

export function isInSight({ store, identity }: Context, { plan, tasks }: Finding): boolean {
  if (plan === null || seesPlan(store, identity, plan)) return true;
  return tasks.length > 0 && tasks.every((id) => seesTask(store, identity, id));
}
