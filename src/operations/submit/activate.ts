import { TowlineError } from "../../core/errors.ts";
import type { Plan } from "../../core/plan.ts";
import { shellWord } from "../../core/text.ts";
import { readHomeCap } from "../../intake/home-settings.ts";
import { setHomeCap } from "../../store/cap.ts";
import { bases, basesOf, plans, wakePlan } from "../../store/plans.ts";
import { baselineSample } from "../../store/tasks.ts";
import type { Context } from "../context.ts";
import { type Pin, storeBase } from "./bases.ts";

export function refuseIfCancelled({ id, status, file }: Plan): void {
  if (status !== "cancelled") return;
  const fix = `towline run ${shellWord(file)} --id ${id}-2`;
  throw new TowlineError("refused", `The plan ${id} was cancelled. To do its work again, run it under a new id.`, fix);
}

/** Makes a plan active on the pinned bases. It belongs inside a transaction, and the controller must be rung after. */
export function activate({ store, home }: Context, plan: Plan, pins: Iterable<Pin>, { yes }: { yes?: boolean }): void {
  refuseIfCancelled(plan);
  const seenToFail = plan.stop?.kind === "baseline" ? plan.stop.base : undefined;
  const before = new Map(basesOf(store, plan.id).map(({ id, commit }) => [id, commit]));
  for (const pin of pins) storeBase(store, plan.id, pin);
  for (const { id, name, commit, baseline } of basesOf(store, plan.id)) {
    if (baseline === "done" || !baselineSample(store, plan.id, id)) continue;
    const known = name === seenToFail && before.get(id) === commit;
    bases.update(store, id, { baseline: yes ? (known ? "done" : "advisory") : baseline === "none" ? "due" : baseline });
  }
  setHomeCap(store, readHomeCap(home.settings));
  plans.update(store, plan.id, { status: "active", stop: null });
  wakePlan(store, plan.id);
}
