import type { PlanStop } from "../core/plan.ts";
import { recordEvent } from "../store/events.ts";
import { plans } from "../store/plans.ts";
import type { Store } from "../store/store.ts";

/** The user's own stop or cancellation stands. */
export function stopPlan(store: Store, plan: string, stop: PlanStop): void {
  if (plans.get(store, plan).status === "active") {
    plans.update(store, plan, { status: "stopped", stop });
    recordEvent(store, { plan, task: null, kind: "note", text: "The plan starts nothing new." });
  }
}
