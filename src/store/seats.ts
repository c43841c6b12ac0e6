import type { Order, Seat } from "../core/seat.ts";
import { AT_REST, taskOfSeat } from "../core/seat.ts";
import type { Task } from "../core/task.ts";
import { nudgePlan } from "./plans.ts";
import { withdrawQuestions } from "./questions.ts";
import { redirectTask } from "./redirect.ts";
import type { Store } from "./store.ts";
import { Table } from "./table.ts";
import { tasks } from "./tasks.ts";

export const seats = new Table<Seat>("seats", ["holder", "order", "answer", "seen"]);

export function seatOfProject(store: Store, project: number): Seat | undefined {
  return seats.first(store, "WHERE plan IS NULL AND project = ?", project);
}

export function heldSeats(store: Store): Seat[] {
  return seats.all(store, "INDEXED BY seats_held WHERE holder IS NOT NULL ORDER BY id");
}

export function taskIn(store: Store, { id }: Pick<Seat, "id">): Task {
  return tasks.get(store, taskOfSeat(id));
}

/** Whether its agent has no turn running or due, and nothing stands in the way of one. */
export function isAtRest(store: Store, seat: Pick<Seat, "id">): boolean {
  return taskIn(store, seat).wait?.kind === "seat";
}

/** Has the seat's agent take a turn, in place of any that it is taking. The controller must be rung after. */
export function giveOrder(store: Store, seat: Pick<Seat, "id">, order: Order, text: string): void {
  const task = taskIn(store, seat);
  seats.update(store, seat.id, { order, answer: null });
  withdrawQuestions(store, task.id);
  redirectTask(store, task, { ...AT_REST, status: "ready", held: false }, text);
  nudgePlan(store, seat.id);
}
