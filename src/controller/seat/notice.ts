import { explainBlock } from "../../core/explain.ts";
import type { Message } from "../../core/message.ts";
import { isNotice, noticeId } from "../../core/message.ts";
import { untrusted } from "../../core/packet-parts.ts";
import type { Plan } from "../../core/plan.ts";
import type { Seat } from "../../core/seat.ts";
import { coveringSeat, isSeat, taskOfSeat } from "../../core/seat.ts";
import type { Task } from "../../core/task.ts";
import { messages, queueMessage } from "../../store/messages.ts";
import { nudgePlan } from "../../store/plans.ts";
import { heldSeats, seats, taskIn } from "../../store/seats.ts";
import type { Store } from "../../store/store.ts";
import { tasks } from "../../store/tasks.ts";
import type { Controller } from "../controller.ts";
import { lendEnvironment } from "./wake.ts";

/** Above a plan is its seat, and above that its project's. One whose holder has ended keeps the notice for the next. */
function seatAbove(store: Store, { id, project }: Plan): Seat | undefined {
  const all = heldSeats(store).filter((seat) => seat.id !== id && !id.startsWith("project@"));
  const near = all.map((seat) => ({ ...seat, isLive: true }));
  return coveringSeat(all, { id, project }) ?? coveringSeat(near, { id, project });
}

/** What a blocked task was woken for, and never got to. A notice is no such thing, so none causes another. */
function failedWake(
  store: Store,
  { id, plan, attempts }: Task,
  mail: readonly Message[],
): { key: string; what: string } | undefined {
  const failed = mail.find((message) => message.task === id && message.failures > 0 && !isNotice(message));
  if (failed) return { key: `m${failed.number}`, what: `the message ${failed.id}` };
  const order = isSeat(plan) ? seats.get(store, plan).order : null;
  return order?.kind === "steer" ? { key: `${plan}-${attempts}`, what: "its findings" } : undefined;
}

/** Tells the covering seat, once, of each wake in a plan that has failed for good. */
export function noticeFailedWakes(controller: Controller, plan: Plan, mail: readonly Message[]): void {
  const { store } = controller;
  const suspects = new Set([
    ...mail.flatMap(({ task, failures }) => (failures > 0 ? task : [])),
    ...(isSeat(plan.id) ? [taskOfSeat(plan.id)] : []),
  ]);
  for (const task of [...suspects].map((id) => tasks.get(store, id))) {
    const { block } = task;
    const isByChoice = block && ["question", "interrupted", "stopped", "opened"].includes(block.cause.kind);
    const wake = block && !isByChoice ? failedWake(store, task, mail) : undefined;
    const seat = wake && !messages.find(store, noticeId(wake.key)) ? seatAbove(store, plan) : undefined;
    if (!block || !wake || !seat) continue;
    const { reason, fix } = explainBlock(task.id, block);
    const text = [`${task.id} could not be woken for ${wake.what}.`, untrusted("cause", reason), fix && `Fix: ${fix}`]
      .filter(Boolean)
      .join("\n\n");
    queueMessage(store, taskIn(store, seat), {
      id: noticeId(wake.key),
      text,
      mode: "queue",
      expiresAt: null,
      note: null,
    });
    if (seat.holder?.kind !== "resident") continue;
    nudgePlan(store, seat.id);
    lendEnvironment(controller, plan.id, seat);
  }
}
