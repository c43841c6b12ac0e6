import { isDeepStrictEqual } from "node:util";
import { explainOutcome } from "../../core/combination.ts";
import { TowlineError } from "../../core/errors.ts";
import type { Request } from "../../core/request.ts";
import type { Task } from "../../core/task.ts";
import { combinations } from "../../store/combinations.ts";
import { nudgePlan } from "../../store/plans.ts";
import { noteProgress, requests } from "../../store/requests.ts";
import { inLandingOrder } from "../../store/tasks.ts";
import { quickenWatch } from "../../store/watches.ts";
import type { Controller } from "../controller.ts";
import { addCombination, combineHeads, coversBase } from "../land/combine.ts";
import type { ForgeSite } from "./site.ts";
import { freshTip } from "./site.ts";

/**
 * Whether the delivered ones among `some` pass their checks together, on the base as the forge has it when those begin.
 * False while that is being found out. Throws if they do not.
 */
export async function passTogether(
  controller: Controller,
  site: ForgeSite,
  request: Request<"land">,
  some: readonly Task[],
): Promise<boolean> {
  const { store } = controller;
  const { base } = site;
  const order = inLandingOrder(
    store,
    some.filter(({ status }) => status === "delivered"),
  );
  const heads = order.map(({ id, head }) => ({ id, head }));
  const known = combinations.find(store, request.progress.combination ?? null);
  if (known && isDeepStrictEqual(known.tasks, heads)) {
    if (!known.outcome || known.outcome.kind === "passed") return known.outcome !== null;
    const { reason, fix } = explainOutcome(known.outcome, base.name, request.key);
    throw new TowlineError("refused", reason, fix);
  }

  const onto = await freshTip(controller, site);
  const built = await combineHeads(controller, site, onto, order);
  store.write(() => {
    if (requests.get(store, request.id).outcome) return;
    const ids = order.map(({ id }) => id);
    const isWhole = coversBase(store, base, ids);
    noteProgress(store, request, {
      combination: addCombination(store, base, { key: null, onto, order, built, isWhole }),
      merging: undefined,
    });
    nudgePlan(store, base.plan);
    quickenWatch(store, base);
  });
  return false;
}
