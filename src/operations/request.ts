import { TowlineError } from "../core/errors.ts";
import type { Request, Wish } from "../core/request.ts";
import type { PlanEvent } from "../store/events.ts";
import { eventsAfter, lastEventId } from "../store/events.ts";
import { wakePlan } from "../store/plans.ts";
import { makeRequest, requests } from "../store/requests.ts";
import type { Context } from "./context.ts";
import { ringFor, supplyFor, watchPlan } from "./ring.ts";

/**
 * Has the controller carry out a wish, and waits for it. `key` is the command line that asks for it. Leaving cancels
 * nothing, and the same command then joins the request. Throws if it is refused.
 */
export async function request(
  context: Context,
  plan: string,
  key: string,
  wish: Wish,
  tell?: (event: PlanEvent) => unknown,
): Promise<Request> {
  const { store } = context;
  let seen = lastEventId(store, plan);
  const id = store.write(() => {
    wakePlan(store, plan);
    return makeRequest(store, plan, key, wish);
  });
  await ringFor(context, [supplyFor(context, plan)]);
  const isOver = (): boolean => {
    for (const event of tell ? eventsAfter(store, plan, seen) : []) {
      seen = event.id;
      tell?.(event);
    }
    return requests.get(store, id).outcome !== null;
  };
  await watchPlan(context, plan, isOver);
  const ended = requests.get(store, id);
  if (!ended.outcome)
    throw new TowlineError("timeout", "It cannot go on yet. The request stands, and this command joins it.", key);
  if (!ended.outcome.done) throw new TowlineError("refused", ended.outcome.message, ended.outcome.fix);
  return ended;
}
