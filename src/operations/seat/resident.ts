import { describeHolder, isOutOfWakes, seatOfPlan, taskOfSeat } from "../../core/seat.ts";
import { plural, shellWord } from "../../core/text.ts";
import type { Repository } from "../../git/repository.ts";
import { mailFor } from "../../store/messages.ts";
import { nudgePlan } from "../../store/plans.ts";
import { nudgeCovered } from "../../store/seat-cover.ts";
import { hasSteered, heldSeats, seatResident, seats, setHolder } from "../../store/seats.ts";
import { needsUser } from "../access/needs-user.ts";
import type { Context } from "../context.ts";
import type { Outcome } from "../operation.ts";
import { changePlan, ringForOthers } from "../ring.ts";
import { clearAgents } from "../submit/agents.ts";
import type { LoadedPlan } from "../submit/load.ts";
import { refuseIfTaken } from "./seat.ts";
import { readSeatSource, storeSeat } from "./store-seat.ts";

/** Has a plan's lead stay with it or leave, as its settings say. Gives what to tell the user. */
export function settleLead(context: Context, plan: string, loaded: LoadedPlan): string[] {
  const { store, identity } = context;
  const { lead, pins, repository } = loaded;
  const held = heldSeats(store).find(({ id }) => id === seatOfPlan(plan));
  const isResident = held?.holder?.kind === "resident";
  const pin = pins.find((each) => each.repository.gitDir === repository.gitDir) ?? pins[0];
  if (!lead.stays || !pin) {
    if (held && (isResident || isOutOfWakes(held))) setHolder(store, held, null);
    return [];
  }
  // Its wakes and its budget are the user's to renew.
  if (identity.role !== "user" && hasSteered(store, seatOfPlan(plan))) return [];
  const seat = storeSeat(store, plan, { settings: loaded, pin });
  if (held?.isLive && !isResident) return [`No lead is started, since ${seat.id} is held by ${describeHolder(held)}.`];
  seatResident(store, seat, lead.wakes);
  if (mailFor(store, taskOfSeat(seat.id)).length > 0) nudgePlan(store, seat.id);
  return [`${lead.settings.agent.name} is its lead, and is woken up to ${plural(lead.wakes, "time")}.`];
}

/** For `plan start` on a seat whose wakes are used up. Gives the plans that this sets moving. */
export function renewWakes(context: Context, id: string): string[] {
  const { store, identity } = context;
  const seat = seats.find(store, id);
  if (!seat?.holder || !("wakes" in seat.holder) || !isOutOfWakes(seat)) return [];
  if (identity.role !== "user")
    throw needsUser(context, `The wakes of ${id} are used up, and only the user renews them.`);
  seatResident(store, seat, seat.holder.wakes);
  return nudgeCovered(store, seat);
}

/** Has Towline run an operator in a project's seat, which is woken as a lead is. */
export async function seatOperator(
  context: Context,
  repository: Repository,
  { agent, yes }: { agent?: string; yes?: boolean },
): Promise<Outcome & { seat: string }> {
  const source = await readSeatSource(context, repository, agent ? { leadAgent: agent } : {});
  const { lead } = source.settings;
  const again = `towline operator --detach${agent ? ` --agent ${shellWord(agent)}` : ""}`;
  await clearAgents(
    context,
    [{ project: repository, settings: lead.settings }],
    context.environment([repository.checkout]),
    { yes, again },
  );
  const store = context.createStore();
  const { id, covered } = store.write(() => {
    const seat = storeSeat(store, null, source);
    if (seat.holder?.kind !== "resident") refuseIfTaken(context, seat);
    seatResident(store, seat, lead.wakes);
    return { id: seat.id, covered: nudgeCovered(store, seat) };
  });
  await ringForOthers(context, covered);
  await changePlan(context, id, () => {}, { light: true });
  const message = `${lead.settings.agent.name} holds ${id}. It is woken by new actionable findings, up to ${plural(lead.wakes, "time")}, and by mail.`;
  return { seat: id, message, next: `towline send ${id} 'What is stuck?'` };
}
