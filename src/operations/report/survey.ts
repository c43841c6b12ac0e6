import { existsSync } from "node:fs";
import { describeDecision } from "../../core/decision.ts";
import { messageOf } from "../../core/errors.ts";
import type { Plan, PlanStatus } from "../../core/plan.ts";
import { draftFinding } from "../../core/report/drafts.ts";
import type { Facts, PlanFacts } from "../../core/report/facts.ts";
import { tasksIn } from "../../core/report/facts.ts";
import type { Finding } from "../../core/report/finding.ts";
import { findingsOf, inSectionOrder } from "../../core/report/findings.ts";
import { Moment } from "../../core/report/moment.ts";
import { accountLimits, mayBeStranded } from "../../core/report/provider.ts";
import { slowPaths } from "../../core/report/slow-paths.ts";
import type { Seat } from "../../core/seat.ts";
import { coveringSeat, isHeldBy, isSeat, seatOfPlan } from "../../core/seat.ts";
import type { Instant } from "../../core/task.ts";
import { withDefaults } from "../../core/thresholds.ts";
import { decisionsOn } from "../../store/decisions.ts";
import { waitingDrafts } from "../../store/drafts.ts";
import { countByStatus } from "../../store/tasks.ts";
import { recentTimings } from "../../store/timings.ts";
import type { Context } from "../context.ts";
import { isOpened } from "../task/worktree.ts";
import { attendedFacts } from "./attendance.ts";
import { stillUsed } from "./holders.ts";
import { readPulls } from "./pulls.ts";
import { isInSight, plansInSight, seesDraft } from "./sight.ts";

const MOST_DECISIONS = 500;

export interface Scope {
  plan?: string;
  project?: number;
}

/** As much of a plan, or of a draft, as decides which scopes it is in. */
interface Placed {
  plan: Pick<Plan, "id" | "project">;
  bases: readonly { project: number }[];
}

/** All the findings of one moment, before any is left out. */
export interface Survey {
  at: Instant;
  findings: Finding[];
  plans: { id: string; project: string; status: PlanStatus; counts: PlanFacts["counts"] }[];
  /** Those that the reader holds. */
  seats: string[];
  /** When time alone will change them. */
  nextChange: Instant;
}

async function slowFindings({ home, surface }: Context, now: Instant): Promise<Finding[]> {
  let thresholds = withDefaults({});
  try {
    if (existsSync(home.settings))
      thresholds = (await import("../../intake/home-settings.ts")).readHomeThresholds(home.settings);
  } catch (error) {
    surface.warn(`Slow paths go by the default thresholds. ${messageOf(error)}`);
  }
  return slowPaths(recentTimings(home, now), thresholds, now);
}

/** Plans outside the scope are read too, since they share the slots and the machine. */
export async function survey(
  context: Context,
  scope: Scope,
  {
    full,
    pulls = (plans) => readPulls(context, plans),
  }: { full?: boolean; pulls?(plans: PlanFacts[]): Promise<Facts["pulls"]> },
): Promise<Survey> {
  const stored = await attendedFacts(context);
  const moment = new Moment(Date.now());
  const own = stored.seats.filter((seat) => seat.isLive && isHeldBy(seat, context.identity));
  const isInScope = ({ plan, bases }: Placed): boolean => {
    const isOfSeat = ({ id, plan: steered, project }: Seat): boolean =>
      plan.id === id ||
      coveringSeat(stored.seats, plan)?.id === id ||
      (steered === null && isSeat(plan.id) && plan.project === project);
    if (own.length > 0 && scope.plan === undefined && scope.project === undefined) return own.some(isOfSeat);
    const isOfPlan = scope.plan === undefined || [scope.plan, seatOfPlan(scope.plan)].includes(plan.id);
    return isOfPlan && [plan, ...bases].some(({ project }) => (scope.project ?? project) === project);
  };
  const plans = plansInSight(context, stored.plans.filter(isInScope));
  // Only the user can approve one, so they are no part of the facts that wake a resident.
  const drafts = waitingDrafts(context.store).filter(
    (draft) => isInScope({ plan: draft, bases: [] }) && seesDraft(context, draft),
  );
  const isElsewhere = new Set(
    plans.flatMap(({ tasks }) =>
      [...tasks.values()].flatMap(({ task, base }) =>
        (scope.project ?? base.project) === base.project ? [] : task.id,
      ),
    ),
  );
  const blocked = plans.flatMap((of) => tasksIn(of, "blocked"));
  const stranded = blocked.filter(({ task }) => mayBeStranded(task));
  const facts: Facts = {
    ...stored,
    reader: context.identity,
    stillUsed: stored.controllerRunning ? undefined : stillUsed(context.store, stored.locks),
    opened: new Set(blocked.flatMap(({ task }) => (isOpened(task) ? task.id : []))),
    pulls: await pulls(plans),
    spares: stranded.length > 0 ? (await import("./spares.ts")).sparesFor(context, stranded) : new Map(),
  };
  const ids = new Set<string | null>(plans.map(({ plan }) => plan.id));
  const findings = inSectionOrder([
    ...findingsOf(facts, moment).filter(
      (finding) => ids.has(finding.plan) && !isElsewhere.has(finding.subject) && isInSight(context, finding),
    ),
    ...drafts.map(draftFinding),
    ...(full || stranded.length > 0 ? accountLimits(facts, moment) : []),
    ...(full ? await slowFindings(context, moment.now) : []),
  ]);
  const decided = new Map(
    decisionsOn(
      context.store,
      plans.map(({ plan }) => plan.id),
      MOST_DECISIONS,
    ).map((each) => [`${each.kind} ${each.subject}`, each]),
  );
  const withDecision = (finding: Finding): Finding => {
    const decision = decided.get(`${finding.kind} ${finding.subject}`);
    return decision && decision.at >= (finding.since ?? 0)
      ? { ...finding, decision: describeDecision(decision) }
      : finding;
  };
  const shown = plans.filter(({ plan }) => !isSeat(plan.id) || findings.some((finding) => finding.plan === plan.id));
  return {
    at: moment.now,
    findings: findings.map(withDecision),
    seats: own.map(({ id }) => id),
    plans: [
      ...shown.map(({ plan: { id, status }, project, counts }) => ({ id, project, status, counts })),
      ...drafts.map(({ id, projectName }) => ({
        id,
        project: projectName,
        status: "draft" as const,
        counts: countByStatus(context.store, id),
      })),
    ],
    nextChange: moment.nextChange,
  };
}
