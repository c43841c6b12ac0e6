import { isDeepStrictEqual } from "node:util";
import { groupBy } from "../../core/groups.ts";
import type { Plan } from "../../core/plan.ts";
import type { PlanFacts } from "../../core/report/facts.ts";
import { fromStoreAlone } from "../../core/report/facts.ts";
import type { Finding } from "../../core/report/finding.ts";
import { findingsOf } from "../../core/report/findings.ts";
import { Moment } from "../../core/report/moment.ts";
import { concerning, newsAmong } from "../../core/report/news.ts";
import type { Seat, SeatFacts, Told } from "../../core/seat.ts";
import { coveringSeat, isSeat, roleOfSeat } from "../../core/seat.ts";
import { plural } from "../../core/text.ts";
import { recordEvent } from "../../store/events.ts";
import { bases, plans } from "../../store/plans.ts";
import { storedFacts } from "../../store/report-facts.ts";
import { giveOrder, heldSeats, isAtRest, seats, setHolder, taskIn } from "../../store/seats.ts";
import { hashOf } from "../../system/hash.ts";
import type { Controller } from "../controller.ts";

type Waker = Pick<Controller, "store" | "environments">;

/** The resident that is to hear of a plan's findings. A plan that is not active waits for the user. */
export function residentOver(all: readonly SeatFacts[], plan: Plan): SeatFacts | undefined {
  const seat = plan.status === "active" && !isSeat(plan.id) ? coveringSeat(all, plan) : undefined;
  return seat?.holder?.kind === "resident" ? seat : undefined;
}

/** A resident works in the environment of the plan that it is woken for. */
export function lendEnvironment({ environments }: Waker, from: string, { id }: Seat): void {
  const environment = environments.of(from);
  if (environment) environments.supply({ plan: id, environment });
}

function wake(waker: Waker, seat: Seat, of: PlanFacts, findings: Told[]): void {
  const { store } = waker;
  const { plan } = of;
  if (seat.holder?.kind === "resident" && seat.wakesLeft === 0) {
    setHolder(store, seat, { ...seat.holder, kind: "spent" });
    const text = `The ${roleOfSeat(seat)} has been woken \`leadWakes\` times, and has left its seat.`;
    recordEvent(store, { plan: plan.id, task: null, kind: "warning", text });
    return;
  }
  const base = of.bases.find(({ project }) => project === seat.project);
  if (base) bases.update(store, taskIn(store, seat).base, { commit: base.commit });
  seats.update(store, seat.id, { wakesLeft: seat.wakesLeft - 1 });
  const count = plural(findings.filter(({ number }) => number !== null).length, "finding");
  giveOrder(store, seat, { kind: "steer", findings }, `it is woken for ${count}`);
  recordEvent(store, {
    plan: plan.id,
    task: null,
    kind: "note",
    text: `The ${roleOfSeat(seat)} is woken for ${count}.`,
  });
  lendEnvironment(waker, plan.id, seat);
}

/** Gives what is to be stored for the residents of these plans, if anything. One that is busy hears of it afterwards. */
export function residentsDue(
  waker: Waker,
  all: readonly SeatFacts[],
  some: readonly PlanFacts[],
  findings: readonly Finding[],
): (() => void)[] {
  const { store } = waker;
  return [...groupBy(some, ({ plan }) => residentOver(all, plan))].flatMap(([seat, covered]) => {
    if (!seat || !isAtRest(store, seat) || plans.get(store, seat.id).status !== "active") return [];
    const ids = covered.map(({ plan }) => plan.id);
    const { told, seen } = newsAmong(seat.seen, ids, concerning(seat, covered, findings), hashOf);
    if (isDeepStrictEqual(seen, seat.seen)) return [];
    return () => {
      const now = seats.get(store, seat.id);
      if (now.since !== seat.since || !isAtRest(store, now)) return;
      seats.update(store, seat.id, { seen });
      const of = covered.find(({ plan }) => plan.id === told[0]?.plan);
      if (of) wake(waker, now, of, told);
    };
  });
}

/** For a plan that is about to come to rest: wakes its resident if that is due, and says whether one is at work for it. */
export function isBeingSteered(waker: Waker, plan: Plan): boolean {
  const { store } = waker;
  if (!residentOver(heldSeats(store), plan)) return false;
  const facts = fromStoreAlone(storedFacts(store, [plan.id]), true);
  const findings = findingsOf(facts, new Moment(store.now()));
  for (const act of residentsDue(waker, facts.seats, facts.plans, findings)) act();
  const seat = residentOver(heldSeats(store), plan);
  if (seat && seat.id !== residentOver(facts.seats, plan)?.id) return isBeingSteered(waker, plan);
  if (!seat || !plans.get(store, seat.id).moving) return false;
  return concerning(seat, facts.plans, findings).some(({ actionable }) => actionable);
}
