import { explainBlock, explainPlan } from "../../core/explain.ts";
import type { Plan } from "../../core/plan.ts";
import { coveringSeat, isSeat, roleOfSeat } from "../../core/seat.ts";
import type { Rest } from "../../core/seat-rest.ts";
import { restDespite } from "../../core/seat-rest.ts";
import type { Task } from "../../core/task.ts";
import { withoutStop } from "../../core/text.ts";
import { mailFor } from "../../store/messages.ts";
import { plans } from "../../store/plans.ts";
import { heldSeats, seatWithPlan, taskIn } from "../../store/seats.ts";
import type { Store } from "../../store/store.ts";

/** For a seat's task: why no turn of it will start. */
export function explainRest(store: Store, { id, plan, held, wait }: Task): Rest | undefined {
  if (!isSeat(plan) || !(held || wait?.kind === "seat")) return undefined;
  const seat = seatWithPlan(store, plan);
  const rest = restDespite(seat, mailFor(store, id));
  // Starting its plan would put no agent there.
  if (!held || rest?.fix === null) return rest;
  return { reason: "Towline runs no agent in this seat", fix: `towline seat take ${plan}` };
}

/** Why the resident that covers a plan cannot steer it. */
export function explainSteering(store: Store, plan: Plan): Rest | null {
  const seat = plan.status === "active" && !isSeat(plan.id) ? coveringSeat(heldSeats(store), plan) : undefined;
  if (seat?.holder?.kind !== "resident") return null;
  const [{ id, block }, own] = [taskIn(store, seat), plans.get(store, seat.id)];
  const { reason, fix } = block ? explainBlock(id, block) : explainPlan({ ...own, lacks: null }, true);
  return reason ? { reason: `the ${roleOfSeat(seat)} in ${seat.id} cannot go on: ${withoutStop(reason)}`, fix } : null;
}
