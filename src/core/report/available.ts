import { describeFailure } from "../cause.ts";
import { explainPlan } from "../explain.ts";
import { awaitsBaseline } from "../plan.ts";
import { reviewerOf } from "../reviewer.ts";
import type { Bid } from "../slots.ts";
import { awardSlots, byUrgency, slotsLeft } from "../slots.ts";
import type { Instant } from "../task.ts";
import { shortIdOf } from "../task.ts";
import { oneLine } from "../text.ts";
import type { Facts, PlanFacts, Standing } from "./facts.ts";
import { isUnderWay, tasksIn } from "./facts.ts";
import type { Finding } from "./finding.ts";
import { taskFinding } from "./finding.ts";
import type { Moment } from "./moment.ts";
import { isLockedOut } from "./resources.ts";

function bidOf(of: PlanFacts, facts: Facts): Bid & { of: PlanFacts } {
  const { plan, tasks, bases, requests } = of;
  const archiving = requests.flatMap(({ wish }) => (wish.kind === "archive" ? wish.tasks : []));
  const lacksReview = ({ task, verified, isHosted }: Standing): boolean =>
    verified?.verdict === "pending" && !isHosted && !task.held && reviewerOf(task) !== null;
  return {
    of,
    plan,
    mayStart:
      plan.status === "active" && !bases.some(awaitsBaseline) && !(plan.awaitsMachine && facts.controllerRunning),
    running: facts.slotsInUse.get(plan.id) ?? 0,
    answered: [...tasks.values()].flatMap(({ questions }) =>
      questions.filter(({ suspends, state }) => suspends && state === "answered"),
    ),
    reviewsDue: tasksIn(of, "verifying")
      .filter(lacksReview)
      .map(({ task }) => task)
      .sort(byUrgency),
    ready: (limit) =>
      facts.queue
        .flatMap((id) => tasks.get(id)?.task ?? [])
        .filter((task) => !isLockedOut(task, facts))
        .slice(0, limit)
        .filter(({ id }) => !archiving.includes(id)),
    working: () => tasksIn(of, "working").map(({ task }) => task),
  };
}

/** No slot can have come free later than the last move of a task that has had one. */
function lastFreed(plans: readonly PlanFacts[]): Instant {
  return plans
    .flatMap(({ tasks }) => [...tasks.values()])
    .reduce(
      (last, { task }) => (task.attempts > 0 && task.status !== "working" ? Math.max(last, task.since) : last),
      0,
    );
}

/** What the scheduler would start now. A controller that is running does so at once, and leaves nothing to list. */
export function availableWork(facts: Facts, moment: Moment): Finding[] {
  const bids = facts.plans.filter(isUnderWay).map((of) => bidOf(of, facts));
  return awardSlots(bids, slotsLeft(facts.cap, facts.slotsInUse)).flatMap(({ bid: { of }, claim }) => {
    const standing = "permit" in claim || claim.status !== "ready" ? undefined : of.tasks.get(claim.id);
    if (!standing) return [];
    const { id, attempts, next, since: readySince } = standing.task;
    const since = Math.max(readySince, lastFreed(facts.cap < Infinity ? facts.plans : [of]));
    const dueAt = since + of.thresholds.freeSlot;
    const { reason } = explainPlan(of.plan, facts.controllerRunning);
    const last = next.interrupted ?? (next.failure && describeFailure(next.failure));
    const past =
      attempts === 0
        ? "It has never started."
        : `It was started and given up${last ? ` (${oneLine(last, 200)})` : ""}.`;
    const isMarked = moment.hasPassed(dueAt);
    const fix =
      facts.controllerRunning || !of.plan.moving ? `towline plan start ${of.plan.id}` : "towline controller start";
    return taskFinding(attempts === 0 ? "never-started" : "given-up", standing, {
      since,
      evidence: `${past} A slot is free${reason ? `, and ${reason}` : ""}.`,
      ...(isMarked
        ? { fix }
        : {
            fix: reason && fix,
            waiting: `${shortIdOf(id)} is next in line, and counts as stuck at ${moment.format(dueAt)}.`,
          }),
    });
  });
}
