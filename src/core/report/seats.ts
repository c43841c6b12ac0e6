import {
  coveringSeat,
  describeHolder,
  isHeldBy,
  isOutOfWakes,
  isSeat,
  nearestSeat,
  roleOfSeat,
  seatOfPlan,
} from "../seat.ts";
import { renewalOf } from "../seat-rest.ts";
import type { Facts, PlanFacts, Standing } from "./facts.ts";
import { hasUnfinishedTask, tasksIn } from "./facts.ts";
import type { Finding, Row } from "./finding.ts";
import { planFinding } from "./finding.ts";

function isUnfinished(of: PlanFacts): boolean {
  return !isSeat(of.plan.id) && hasUnfinishedTask(of);
}

/** Only once some seat has been taken, since until then all work is the user's as a matter of course. */
export function unattendedPlan(of: PlanFacts, { seats }: Facts): Finding[] {
  const { plan } = of;
  const isInUse = seats.some(({ isLive, holder }) => isLive || holder?.kind === "process");
  if (!isInUse || !isUnfinished(of) || coveringSeat(seats, plan)) return [];
  const left = nearestSeat(seats, plan);
  // Its seat has a row of its own.
  if (left?.holder?.kind === "spent") return [];
  const fix = `towline seat take ${left?.id ?? seatOfPlan(plan.id)}`;
  const row = left
    ? { evidence: `No live seat covers it: ${describeHolder(left)} held ${left.id}, and has ended.`, fix }
    : { evidence: "No seat covers it.", fix, waiting: "It runs all the same, and what is stuck is yours." };
  return [planFinding("unattended", of, [], { since: null, ...row })];
}

/** For the plan that stores a seat. The turn of its last wake is left to end first. */
export function spentWakes(of: PlanFacts, { plans, seats }: Facts): Finding[] {
  const { seat } = of;
  if (!seat || !isOutOfWakes(seat) || tasksIn(of, "ready", "working").length > 0) return [];
  const isItsWork = ({ plan }: PlanFacts): boolean =>
    seat.plan === null ? plan.project === seat.project : plan.id === seat.plan;
  const isMissed = seat.isLive
    ? [...of.tasks.values()].some(({ mail }) => mail.length > 0)
    : plans.some((each) => isItsWork(each) && isUnfinished(each) && !coveringSeat(seats, each.plan));
  const consequence = seat.isLive ? "Only the user's mail reaches it." : "It has left its seat.";
  return [
    planFinding("wakes-spent", of, [], {
      evidence: `The ${roleOfSeat(seat)} has been woken \`leadWakes\` times. ${consequence}`,
      fix: renewalOf(seat),
      waiting: isMissed ? null : "Nothing waits for it now.",
    }),
  ];
}

/** For mail to a seat in which Towline runs no agent. */
export function uncollected({ of: { plan } }: Standing, { seats, reader }: Facts): Row {
  const seat = seats.find(({ id, isLive }) => id === plan.id && isLive);
  const fix = `towline seat take ${plan.id}`;
  if (!seat) return { evidence: "The seat has no live holder. Taking it collects the mail.", fix };
  if (reader && isHeldBy(seat, reader))
    return { evidence: "You hold the seat. Taking it again collects the mail.", fix };
  return { evidence: `The seat is held by ${describeHolder(seat)}.`, waiting: "Its holder's report offers the mail." };
}
