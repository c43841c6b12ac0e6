import { TowlineError } from "../../core/errors.ts";
import { wordingOf } from "../../core/message.ts";
import type { Holder, Seat, SeatFacts } from "../../core/seat.ts";
import { describeHolder, ENDED, holderFor, isHeldBy, taskOfSeat } from "../../core/seat.ts";
import type { Instant } from "../../core/task.ts";
import { mailFor } from "../../store/messages.ts";
import { nudgeCovered } from "../../store/seat-cover.ts";
import { collectMail, heldSeats, OF_ENDED_PLAN, seats, seatWithPlan, setHolder } from "../../store/seats.ts";
import type { Context } from "../context.ts";
import type { MessageSummary } from "../message.ts";
import { findMessage, summariseMessage } from "../message.ts";
import type { Outcome } from "../operation.ts";
import { OPERATING, operation, STEERING } from "../operation.ts";
import { changePlan, ringForOthers } from "../ring.ts";
import { findSeat, seatField, seesSeat } from "./find.ts";

export interface SeatSummary {
  id: string;
  plan: string | null;
  holder: Exclude<Holder["kind"], "spent"> | null;
  heldBy: string;
  /** Its holder is still there. */
  live: boolean;
  yours: boolean;
  since: Instant;
  /** How many messages wait for it. */
  mail: number;
  /** For an agent that Towline runs. */
  wakesLeft: number | null;
}

const MOST_SEATS = 100;

function summarise(
  { store, identity }: Context,
  seat: Seat,
  held: readonly SeatFacts[] = heldSeats(store),
): SeatSummary {
  const { id, plan, holder, since, wakesLeft } = seat;
  return {
    id,
    plan,
    since,
    holder: holder && holder.kind !== "spent" ? holder.kind : null,
    heldBy: describeHolder(seat),
    live: held.some((each) => each.id === id && each.isLive),
    yours: isHeldBy(seat, identity),
    mail: mailFor(store, taskOfSeat(id)).length,
    wakesLeft: holder?.kind === "resident" ? wakesLeft : null,
  };
}

export function refuseIfTaken({ store, identity }: Context, { id }: Seat): void {
  const seat = heldSeats(store).find((each) => each.id === id && each.isLive);
  if (seat && !isHeldBy(seat, identity))
    throw new TowlineError(
      "refused",
      `${id} is held by ${describeHolder(seat)}, which is still there. Only the user can release another's seat.`,
      `towline seat release ${id}`,
    );
}

export const take = operation({
  input: { seat: seatField },
  positionals: ["seat"],
  details:
    "A project's seat covers its plans that have no seat of their own. Taking a seat, or taking yours again, collects its mail.",
  example: "towline seat take plan@tags",
  roles: OPERATING,
  async run(input, context): Promise<SeatSummary & Outcome & { collected: MessageSummary[] }> {
    const holder = holderFor(context.identity);
    if (!holder)
      throw new TowlineError("refused", "An operator that Towline runs keeps to its own seat.", "towline seat list");
    const { id } = await findSeat(context, input.seat);
    const { store } = context;
    context.subject ??= { plan: id, task: null };
    const mail = store.write(() => {
      const seat = seatWithPlan(store, id);
      if (ENDED.includes(seat.planStatus))
        throw new TowlineError(
          "refused",
          `${seat.plan} is ${seat.planStatus}, so there is nothing to steer.`,
          "towline seat list",
        );
      refuseIfTaken(context, seat);
      if (seat.order?.kind === "consult" && !seat.answer)
        throw new TowlineError("refused", `The lead in ${id} is drafting its plan.`, `towline seat release ${id}`);
      if (!isHeldBy(seat, context.identity)) setHolder(store, seat, holder);
      return collectMail(store, seat);
    });
    return {
      ...summarise(context, seats.get(store, id)),
      collected: mail.map(({ id }) => summariseMessage(store, findMessage(store, id))),
      message: [`You hold ${id}.`, ...mail.map(wordingOf)].join("\n\n"),
      next: "towline report",
    };
  },
});

export const release = operation({
  input: { seat: seatField },
  positionals: ["seat"],
  details: "Its mail waits for the next holder. A lead or operator that Towline runs there is ended.",
  example: "towline seat release plan@tags",
  roles: STEERING,
  async run(input, context): Promise<SeatSummary & Outcome> {
    const seat = await findSeat(context, input.seat);
    const { store, identity } = context;
    const covered = await changePlan(
      context,
      seat.id,
      () => {
        if (identity.role !== "user") refuseIfTaken(context, seat);
        setHolder(store, seat, null);
        return seat.plan === null ? [] : nudgeCovered(store, seat);
      },
      { light: true },
    );
    await ringForOthers(context, covered);
    return { ...summarise(context, seats.get(store, seat.id)), message: `${seat.id} is free.`, next: null };
  },
});

export const list = operation({
  input: {},
  details: "Those that have a holder or mail, unless their plan has ended.",
  example: "towline seat list",
  roles: STEERING,
  effect: "reads",
  run(_input, context): { seats: SeatSummary[]; total: number } {
    const { store } = context;
    return store.read(() => {
      const held = heldSeats(store);
      const hasMail = "EXISTS (SELECT 1 FROM messages WHERE messages.plan = seats.id AND state = 'queued')";
      const sql = `WHERE (holder ->> '$.kind' != 'spent' OR ${hasMail}) AND NOT ${OF_ENDED_PLAN} ORDER BY since DESC`;
      const visible = seats.all(store, sql).filter((seat) => seesSeat(context, seat, true));
      return {
        seats: visible.slice(0, MOST_SEATS).map((seat) => summarise(context, seat, held)),
        total: visible.length,
      };
    });
  },
});
