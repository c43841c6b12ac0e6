import { coveringSeat, describeHolder, isHeldBy, isSeat, seatOfPlan } from "../seat.ts";
import type { Facts, PlanFacts, Standing } from "./facts.ts";
import { tasksIn } from "./facts.ts";
import type { Finding, Row } from "./finding.ts";
import { planFinding } from "./finding.ts";

/** Only once some seat has been taken, since until then all work is the user's as a matter of course. */
export function unattendedPlan(of: PlanFacts, { seats }: Facts): Finding[] {
  const { plan } = of;
  const isUnfinished = tasksIn(of, "waiting", "ready", "working", "verifying", "blocked").length > 0;
  const isInUse = seats.some(({ isLive, holder }) => isLive || holder?.kind === "process");
  if (!isInUse || isSeat(plan.id) || !isUnfinished || coveringSeat(seats, plan)) return [];
  const left =
    seats.find((seat) => seat.plan === plan.id) ??
    seats.find((seat) => seat.plan === null && seat.project === plan.project);
  const fix = `towline seat take ${left?.id ?? seatOfPlan(plan.id)}`;
  const row = left
    ? { evidence: `No live seat covers it: ${describeHolder(left)} held ${left.id}, and has ended.`, fix }
    : { evidence: "No seat covers it.", fix, waiting: "It runs all the same, and what is stuck is yours." };
  return [planFinding("unattended", of, [], { since: null, ...row })];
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
