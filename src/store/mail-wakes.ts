import type { Message } from "../core/message.ts";
import { forMail } from "../core/parking.ts";
import { isSeat } from "../core/seat.ts";
import { costsWake, restDespite } from "../core/seat-rest.ts";
import type { Task } from "../core/task.ts";
import { mailFor } from "./messages.ts";
import { seats, seatWithPlan } from "./seats.ts";
import type { Store } from "./store.ts";
import { moveTask } from "./transitions.ts";

/**
 * Says whether mail may start, enter or interrupt a turn of the task's, and if so takes what that costs from a
 * resident's wakes. Otherwise two residents could write to each other for ever.
 */
export function spendWake(store: Store, { id, plan }: Task, mail?: readonly Message[]): boolean {
  if (!isSeat(plan)) return true;
  const [seat, letters] = [seatWithPlan(store, plan), mail ?? mailFor(store, id)];
  if (restDespite(seat, letters)) return false;
  if (costsWake(seat, letters)) seats.update(store, plan, { wakesLeft: seat.wakesLeft - 1 });
  return true;
}

/** Has a task that is at rest take up its mail, where it may. `isNew` means that a person has only just sent some. */
export function resumeForMail(store: Store, task: Task, { isNew }: { isNew: boolean }): void {
  const change = forMail(task, { isNew });
  if (change && spendWake(store, task)) moveTask(store, task, change, "it has mail");
}
