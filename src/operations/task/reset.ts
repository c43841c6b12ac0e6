import { TowlineError } from "../../core/errors.ts";
import { explainFailedReset, holderOf } from "../../core/explain-resource.ts";
import { sentence } from "../../core/report/finding.ts";
import type { Lock } from "../../core/resource.ts";
import type { Task } from "../../core/task.ts";
import { withoutStop } from "../../core/text.ts";
import { recordEvent } from "../../store/events.ts";
import { launches } from "../../store/launches.ts";
import { nudgePlan } from "../../store/plans.ts";
import { locksOf, renewResets, unlock } from "../../store/resources.ts";
import { needsUser } from "../access/needs-user.ts";
import type { Context } from "../context.ts";
import { awaitEffect, offerIfRunning, ringFor, ringForOthers, supplyFor } from "../ring.ts";
import { outcomeOf, refusal, type TaskOutcome } from "./outcome.ts";

/** Runs the resets that are owed after the task, whatever has become of it and its plan, and waits for them. */
export async function runResets(context: Context, { id, plan }: Task): Promise<TaskOutcome> {
  const { store } = context;
  const owed = locksOf(store, id);
  if (owed.length === 0) return outcomeOf(store, id, [`No reset is owed after ${id}.`], null);
  const supply = supplyFor(context, plan);
  await offerIfRunning(context, supply);
  const waiting = store.write(() => {
    nudgePlan(store, plan);
    return renewResets(store, id);
  });
  const others = waiting.flatMap((other) => (other === plan ? [] : supplyFor(context, other)));
  await ringFor(context, [supply, ...others], { reconcile: true });

  // The task may take a resource again as soon as it is free.
  const left = (): Lock[] => locksOf(store, id).filter((lock) => owed.some(({ launch }) => launch === lock.launch));
  const isInUse = ({ state, launch }: Lock): boolean => state === "used" && !launches.get(store, launch).progress.ended;
  await awaitEffect(context, plan, "the reset", () => left().every((lock) => lock.state === "failed" || isInUse(lock)));
  const rest = left();
  const failed = rest.find(({ state }) => state === "failed");
  if (failed) {
    const { reason, fix } = explainFailedReset(failed);
    const skip = "Mend that and try again, or reset it yourself and pass --skip-reset.";
    throw new TowlineError("refused", `${sentence(withoutStop(reason))}\n${skip}`, fix);
  }
  const lines = owed.map((lock) =>
    rest.some((each) => each.id === lock.id)
      ? `${lock.id} is still held by ${holderOf(lock)}, and any reset follows by itself.`
      : `${lock.id} is ${lock.reset === null ? "free" : "reset"}.`,
  );
  return outcomeOf(store, id, lines, null);
}

/** The way out when a reset can never pass, as when its command is wrong and its plan has ended. */
export async function skipResets(context: Context, task: Task): Promise<TaskOutcome> {
  const { store } = context;
  if (context.identity.role !== "user")
    throw needsUser(context, "Only the user can say that a resource is fit for use without its reset.");
  const { failed, waiting } = store.write(() => {
    const failed = locksOf(store, task.id).filter(({ state }) => state === "failed");
    if (failed.length === 0) throw refusal(task, "has no failed reset to skip", "towline report");
    for (const { id, plan } of failed)
      recordEvent(store, { plan, task: null, kind: "note", text: `The user has freed the resource ${id}.` });
    return { failed, waiting: failed.flatMap(({ id }) => unlock(store, id)) };
  });
  await ringForOthers(context, [...new Set(waiting)]);
  const lines = failed.map(({ id }) => `${id} is free, on your word that it is fit for use.`);
  return outcomeOf(store, task.id, lines, null);
}
