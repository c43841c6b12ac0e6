import { existsSync } from "node:fs";
import { messageOf } from "../../core/errors.ts";
import type { PlanStatus } from "../../core/plan.ts";
import type { Facts, PlanFacts } from "../../core/report/facts.ts";
import { tasksIn } from "../../core/report/facts.ts";
import type { Finding } from "../../core/report/finding.ts";
import { findingsOf, inSectionOrder } from "../../core/report/findings.ts";
import { Moment } from "../../core/report/moment.ts";
import { accountLimits, mayBeStranded } from "../../core/report/provider.ts";
import { slowPaths } from "../../core/report/slow-paths.ts";
import type { Instant } from "../../core/task.ts";
import { withDefaults } from "../../core/thresholds.ts";
import { recentTimings } from "../../store/timings.ts";
import type { Context } from "../context.ts";
import { isOpened } from "../task/worktree.ts";
import { attendedFacts } from "./attendance.ts";
import { readPulls } from "./pulls.ts";

export interface Scope {
  plan?: string;
  project?: number;
}

/** All the findings of one moment, before any is left out. */
export interface Survey {
  at: Instant;
  findings: Finding[];
  plans: { id: string; project: string; status: PlanStatus; counts: PlanFacts["counts"] }[];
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
  const plans = stored.plans.filter(
    ({ plan, bases }) =>
      (scope.plan ?? plan.id) === plan.id &&
      [plan, ...bases].some(({ project }) => (scope.project ?? project) === project),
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
    opened: new Set(blocked.flatMap(({ task }) => (isOpened(task) ? task.id : []))),
    pulls: await pulls(plans),
    spares: stranded.length > 0 ? (await import("./spares.ts")).sparesFor(context, stranded) : new Map(),
  };
  const ids = new Set<string | null>(plans.map(({ plan }) => plan.id));
  const findings = inSectionOrder([
    ...findingsOf(facts, moment).filter(({ plan, subject }) => ids.has(plan) && !isElsewhere.has(subject)),
    ...(full || stranded.length > 0 ? accountLimits(facts, moment) : []),
    ...(full ? await slowFindings(context, moment.now) : []),
  ]);
  return {
    at: moment.now,
    findings,
    plans: plans.map(({ plan: { id, status }, project, counts }) => ({ id, project, status, counts })),
    nextChange: moment.nextChange,
  };
}
