import { describeVerdict, needsPerson } from "../../core/ci.ts";
import type { Task } from "../../core/task.ts";
import { changeDelivery, deliveryOf, isCurrent } from "../../store/deliveries.ts";
import { recordEvent } from "../../store/events.ts";
import type { Context } from "../context.ts";
import { changePlan } from "../ring.ts";
import type { TaskOutcome } from "./outcome.ts";
import { outcomeOf, refusal } from "./outcome.ts";

/** Passes a delivered task's pull request in spite of checks that no repair can mend. */
export async function acceptChecks(context: Context, task: Task, note: string | undefined): Promise<TaskOutcome> {
  const { id, plan } = task;
  const said = await changePlan(context, plan, (store) => {
    const delivery = deliveryOf(store, task);
    const verdict = delivery && isCurrent(store, delivery) ? delivery.ci.verdict : null;
    if (!delivery || !verdict || verdict.kind === "conflict" || !(needsPerson(verdict) || verdict.kind === "missing"))
      throw refusal(task, "is delivered, and has no check on the forge to accept", `towline delivery show ${id}`);
    const { ci, pushed, number, target } = delivery;
    const waived = [...(ci.waived ?? []), ...("names" in verdict ? verdict.names : [])];
    changeDelivery(store, delivery.id, { ci: { ...ci, accepted: pushed, waived, verdict: { kind: "accepted" } } });
    const text = `pull request #${number}, although ${describeVerdict(verdict, target ?? "its base")}`;
    recordEvent(store, { plan, task: id, kind: "note", text: `the user accepted ${text}${note ? `: ${note}` : ""}` });
    return text;
  });
  return outcomeOf(context.store, id, [`Accepted ${said}.`], `towline plan show ${plan}`);
}
