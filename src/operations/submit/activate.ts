import { parseTime } from "../../core/clock-time.ts";
import { TowlineError } from "../../core/errors.ts";
import type { Plan } from "../../core/plan.ts";
import { runCommandOf } from "../../core/plan.ts";
import { seatOfPlan, taskOfSeat } from "../../core/seat.ts";
import type { Instant } from "../../core/task.ts";
import { oneLine } from "../../core/text.ts";
import { readHomeCap } from "../../intake/home-settings.ts";
import { endWaitsOn, reopenAccount } from "../../store/accounts.ts";
import { setHomeCap } from "../../store/cap.ts";
import { forgetFailedCombinations } from "../../store/combinations.ts";
import { mailFor } from "../../store/messages.ts";
import { bases, basesOf, nudgePlan, plans, wakePlan } from "../../store/plans.ts";
import { accountsAwaitedBy, baselineSample, tasksWithStatus } from "../../store/tasks.ts";
import { refreshCompletion } from "../../store/transitions.ts";
import type { Context } from "../context.ts";
import { type Field, text } from "../operation.ts";
import { approveDraft } from "./approve-draft.ts";
import { type Pin, storeBase } from "./bases.ts";

export function refuseIfEnded(plan: Plan): void {
  const { id, status } = plan;
  if (status !== "cancelled" && status !== "archived") return;
  const fix = `${runCommandOf(plan)} --id ${id}-2`;
  throw new TowlineError("refused", `The plan ${id} was ${status}. To do its work again, run it under a new id.`, fix);
}

export const untilField: Field<string | undefined> = text("Start nothing after this time, such as 07:00; or never");

/** Undefined when the flag was not given, and null for no limit. */
export function readUntil(given: string | undefined, now: Instant): Instant | null | undefined {
  if (given === undefined || given === "never") return given === undefined ? undefined : null;
  const until = parseTime(given, now);
  if (until !== undefined && until > now) return until;
  throw new TowlineError(
    "usage",
    `--until must be a time to come, such as 07:00 or 2030-01-31T07:00, not "${oneLine(given, 40)}".`,
  );
}

export interface Activation {
  yes?: boolean;
  until?: Instant | null;
}

/**
 * Makes a plan active on the pinned bases, and reopens the accounts that block it. Gives the other plans that this sets
 * moving. It belongs inside a transaction, and the controller must be rung after.
 */
export function activate(context: Context, plan: Plan, pins: Iterable<Pin>, { yes, until }: Activation): string[] {
  const { store, home } = context;
  refuseIfEnded(plan);
  approveDraft(context, plan);
  const seenToFail = plan.stop?.kind === "baseline" ? plan.stop.base : undefined;
  const before = new Map(basesOf(store, plan.id).map(({ id, commit }) => [id, commit]));
  for (const pin of pins) storeBase(store, plan.id, pin);
  for (const { id, name, commit, baseline } of basesOf(store, plan.id)) {
    if (baseline === "done" || !baselineSample(store, plan.id, id)) continue;
    const known = name === seenToFail && before.get(id) === commit;
    bases.update(store, id, { baseline: yes ? (known ? "done" : "advisory") : baseline === "none" ? "due" : baseline });
  }
  setHomeCap(store, readHomeCap(home.settings));
  // Coming back to a plan must not lift a limit that is still to come.
  const standing = plan.until !== null && plan.until > store.now() ? plan.until : null;
  plans.update(store, plan.id, { status: "active", stop: null, until: until === undefined ? standing : until });
  refreshCompletion(store, plan.id);
  forgetFailedCombinations(store, plan.id);
  wakePlan(store, plan.id);
  for (const account of accountsAwaitedBy(store, plan.id)) endWaitsOn(store, account);
  const causes = tasksWithStatus(store, plan.id, "blocked").flatMap(({ block }) =>
    block?.cause.kind === "account" ? block.cause : [],
  );
  const distinct = new Map(
    causes.map((cause) => [`${cause.account} ${cause.closure.why} ${cause.closure.model}`, cause]),
  );
  const others = [...distinct.values()]
    .flatMap(({ account, closure }) => reopenAccount(store, account, closure))
    .filter((id) => id !== plan.id);
  // Its lead's mail has waited while it was stopped.
  const seat = seatOfPlan(plan.id);
  if (mailFor(store, taskOfSeat(seat)).length === 0) return others;
  nudgePlan(store, seat);
  return [...others, seat];
}
