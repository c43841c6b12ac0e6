import type { Draft } from "../../core/draft.ts";
import { TowlineError } from "../../core/errors.ts";
import type { Plan } from "../../core/plan.ts";
import { seatOfPlan } from "../../core/seat.ts";
import { drafts } from "../../store/drafts.ts";
import { plans } from "../../store/plans.ts";
import { seats } from "../../store/seats.ts";
import { seesPlan } from "../../store/sight.ts";
import type { Store } from "../../store/store.ts";
import type { Context } from "../context.ts";
import { findPlan } from "../find.ts";

function refuseIfDrafting(store: Store, draft: Draft | undefined): void {
  if (draft?.state !== "drafting") return;
  const seat = seatOfPlan(draft.id);
  if (seats.get(store, seat).order?.kind !== "consult") return;
  const message = `${draft.id} is being drafted, and none of its tasks is running. Releasing its lead's seat ends the drafting.`;
  throw new TowlineError("refused", message, `towline seat release ${seat}`);
}

/** For `plan stop` and `plan cancel`. While a plan is drafted only its lead works, and it may not be stored yet. */
export async function findPlanToEnd(context: Context, given: string | undefined): Promise<Plan> {
  const { store, identity } = context;
  const draft = drafts.find(store, given ?? null);
  if (draft && !plans.find(store, draft.id) && seesPlan(store, identity, seatOfPlan(draft.id))) {
    refuseIfDrafting(store, draft);
    if (draft.state === "drafted")
      throw new TowlineError(
        "refused",
        `${draft.id} is a draft that has not been stored, and nothing is running for it. To discard it, store and cancel it.`,
        `${draft.command} --draft && towline plan cancel ${draft.id}`,
      );
  }
  const plan = await findPlan(context, given);
  refuseIfDrafting(store, drafts.find(store, plan.id));
  return plan;
}
