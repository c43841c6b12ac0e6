import type { Message } from "../core/message.ts";
import type { PlanStatus } from "../core/plan.ts";
import type { Holder, Order, Seat, SeatFacts, SeatOfPlan } from "../core/seat.ts";
import { AT_REST, ENDED, seatOfPlan, taskOfSeat } from "../core/seat.ts";
import type { Task } from "../core/task.ts";
import { processTable } from "../system/process-table.ts";
import { isAlive } from "../system/process-tree.ts";
import { attempts } from "./attempts.ts";
import { mailFor, messages } from "./messages.ts";
import { nudgePlan, plans } from "./plans.ts";
import { withdrawQuestions } from "./questions.ts";
import { redirectTask } from "./redirect.ts";
import type { Store } from "./store.ts";
import { Table } from "./table.ts";
import { tasks } from "./tasks.ts";

export const seats = new Table<Seat>("seats", ["holder", "order", "answer", "seen"]);

export function seatOfProject(store: Store, project: number): Seat | undefined {
  return seats.first(store, "WHERE plan IS NULL AND project = ?", project);
}

export function seatWithPlan(store: Store, id: string): SeatOfPlan {
  const seat = seats.get(store, id);
  return { ...seat, planStatus: plans.find(store, seat.plan)?.status ?? null };
}

/** For a query of `seats`. */
export const OF_ENDED_PLAN: string = `EXISTS (SELECT 1 FROM plans AS steered WHERE steered.id = seats.plan
  AND steered.status IN (${ENDED.map((status) => `'${status}'`).join(", ")}))`;

/** The seats that have a holder. Each holder ends with the seat's plan. */
export function heldSeats(store: Store): SeatFacts[] {
  const held = seats.all(store, "INDEXED BY seats_held WHERE holder IS NOT NULL ORDER BY id");
  if (held.length === 0) return [];
  const sql = "SELECT id, status FROM plans WHERE id IN (SELECT plan FROM seats WHERE holder IS NOT NULL)";
  const statuses = new Map<string | null, PlanStatus>(
    store.all<{ id: string; status: PlanStatus }>(sql).map(({ id, status }) => [id, status]),
  );
  const isThere = ({ holder }: Seat): boolean =>
    holder?.kind === "process" ? holder.boot === processTable.bootId() && isAlive(holder) : holder?.kind !== "spent";
  return held.map((seat) => {
    const planStatus = statuses.get(seat.plan) ?? null;
    return { ...seat, planStatus, isLive: !ENDED.includes(planStatus) && isThere(seat) };
  });
}

/** Ends any turn of the agent that Towline ran there. The mail stays with the seat. */
export function setHolder(store: Store, seat: Pick<Seat, "id">, holder: Holder | null, wakesLeft = 0): void {
  const task = taskIn(store, seat);
  seats.update(store, seat.id, { holder, since: store.now(), order: null, answer: null, seen: [], wakesLeft });
  withdrawQuestions(store, task.id);
  redirectTask(store, task, { ...AT_REST, held: holder?.kind !== "resident" }, "Its seat has changed hands.");
}

/** Seats a resident, or renews the wakes of the one that is there. */
export function seatResident(store: Store, seat: Seat, wakes: number): void {
  const holder = { kind: "resident", wakes } as const;
  if (seat.holder?.kind === "resident") seats.update(store, seat.id, { holder, wakesLeft: wakes });
  else setHolder(store, seat, holder, wakes);
}

/** For a plan that has ended for good. Gives its seat, if it has one, for which the controller must then be rung. */
export function closeSeatOf(store: Store, plan: string): Seat | undefined {
  const seat = seats.find(store, seatOfPlan(plan));
  if (!seat) return undefined;
  setHolder(store, seat, null);
  nudgePlan(store, seat.id);
  return seat;
}

/** Drops the turn that its agent is taking or is due. What is still stuck later is then news to it. */
export function dropTurn(store: Store, seat: Pick<Seat, "id">, text: string): void {
  const task = taskIn(store, seat);
  seats.update(store, seat.id, { order: null, seen: [] });
  withdrawQuestions(store, task.id);
  redirectTask(store, task, AT_REST, text);
}

/** For a holder that Towline does not run: having read the mail is its receipt. */
export function collectMail(store: Store, seat: Pick<Seat, "id">): Message[] {
  const mail = mailFor(store, taskOfSeat(seat.id));
  for (const { id } of mail) messages.update(store, id, { state: "delivered", deliveredAt: store.now() });
  return mail;
}

export function taskIn(store: Store, { id }: Pick<Seat, "id">): Task {
  return tasks.get(store, taskOfSeat(id));
}

/** Whether its agent has ever been woken to steer, and so has used some of what the user allowed it. */
export function hasSteered(store: Store, seat: string): boolean {
  return attempts.first(store, "WHERE task = ? AND kind = 'steer'", taskOfSeat(seat)) !== undefined;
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
