import { needsPerson } from "../core/ci.ts";
import { publishes } from "../core/delivery.ts";
import type { Explanation } from "../core/explain.ts";
import type { ForgeFacts } from "../core/explain-forge.ts";
import { explainPull } from "../core/explain-forge.ts";
import { nameOf } from "../core/issue.ts";
import type { Base, Plan } from "../core/plan.ts";
import { isHalted, rereadCommandOf } from "../core/plan.ts";
import type { Request } from "../core/request.ts";
import { isKind } from "../core/request.ts";
import type { Instant, Task } from "../core/task.ts";
import { hasBeenTried } from "../core/task.ts";
import { listOf } from "../core/text.ts";
import { explainPause, WATCH_LATE } from "../core/watch.ts";
import {
  awaitsChecks,
  deliveryOf,
  isCurrent,
  pausedDeliveries,
  watchedDeliveries,
  wholeCommit,
  wholeDeliveryOf,
} from "./deliveries.ts";
import { openGatesOf } from "./gates.ts";
import { bases, basesOf, plans } from "./plans.ts";
import { addedIssues } from "./readings.ts";
import { openRequests } from "./requests.ts";
import type { Store } from "./store.ts";
import { hasUnfinishedTask, tasks } from "./tasks.ts";
import { watches, watchesOf } from "./watches.ts";

export function forgeFactsOf(store: Store, task: Task, plan: Plan): ForgeFacts | undefined {
  const forge = plan.flags.pr || task.issue ? bases.get(store, task.base).forge : null;
  if (!forge) return undefined;
  const gates = !hasBeenTried(task) || task.parent === null ? openGatesOf(store, task.id) : [];
  return { delivery: deliveryOf(store, task), gates, repo: forge.repo, again: rereadCommandOf(plan) };
}

/** Whether the plan will move again with no person, by what the forge does. */
export function awaitsForge(store: Store, plan: Plan, now: Instant): boolean {
  const own = watchesOf(store, plan.id).filter(({ dueAt }) => dueAt !== null);
  if (own.some(({ isWoken, pause }) => isWoken && !pause)) return true;
  if (own.length > 0 && landingOnForge(store, plan.id)) return true;
  if (isHalted(plan)) return false;
  if (pausedDeliveries(store, plan.id).some(({ pause }) => pause?.until && pause.until >= now)) return true;
  return plan.status === "active" && own.some(({ id }) => awaitsChecks(store, id));
}

/** The first open `land`, if the plan's work lands through its pull requests. */
export function landingOnForge(store: Store, plan: string): Request<"land"> | undefined {
  const request = openRequests(store, plan).find((each) => isKind(each, "land"));
  return request && basesOf(store, plan).some(publishes) ? request : undefined;
}

/** Why a plan whose tasks are all delivered is not done, as far as its forge goes. */
export function forgeProblem(store: Store, plan: Plan): Explanation | undefined {
  const added = plan.selector ? addedIssues(store, plan.id) : [];
  for (const base of basesOf(store, plan.id)) {
    if (base.forge && added.length > 0) {
      const names = listOf(added.map((ref) => nameOf(ref, base.forge?.repo ?? "")));
      return {
        reason: `the issues have gained ${names}, which is drift that needs your consent`,
        fix: `${rereadCommandOf(plan)} --yes`,
      };
    }
    const problem = publishes(base) && !hasUnfinishedTask(store, plan.id) && problemOn(store, base);
    if (problem) return problem;
  }
  return undefined;
}

function problemOn(store: Store, base: Base): Explanation | undefined {
  const again = `towline plan start ${base.plan}`;
  const whole = wholeDeliveryOf(store, base.id);
  if (base.forge?.pullRequests === "single" && wholeCommit(store, base) && !(whole && isCurrent(store, whole))) {
    return whole?.pause
      ? explainPause(base.plan, "publishing", whole.pause, store.now())
      : { reason: "the pull request does not have the tasks' work yet", fix: again };
  }
  for (const delivery of watchedDeliveries(store, base.id)) {
    const task = needsPerson(delivery.ci.verdict) && isCurrent(store, delivery) && tasks.get(store, delivery.task);
    const { reason, fix } = (task && explainPull(task, delivery)) || {};
    if (reason && fix) return { reason: `the pull request #${delivery.number} is not green: ${reason}`, fix };
  }
  if (!awaitsChecks(store, base.id)) return undefined;
  const { pause } = watches.find(store, base.id) ?? {};
  if (pause) return explainPause(base.plan, "watching the pull requests", pause, store.now());
  return plans.get(store, base.plan).moving
    ? { reason: null, fix: null }
    : { reason: "the pull requests' checks had not ended", fix: again };
}

export function describeWatching(store: Store, { id, status }: Plan, controllerRunning: boolean): Explanation | null {
  const own =
    status === "cancelled" || status === "archived"
      ? []
      : watchesOf(store, id).filter(({ dueAt, pause }) => dueAt !== null || pause);
  const pause = own.find((each) => each.pause)?.pause;
  if (own.length === 0) return null;
  if (pause && (controllerRunning || pause.until === null))
    return explainPause(id, "watching the forge", pause, store.now());
  // A controller that another plan has started does not hold this one's token.
  const isLate = own.some(({ dueAt }) => dueAt !== null && store.now() - dueAt > WATCH_LATE);
  return controllerRunning && !isLate
    ? { reason: null, fix: null }
    : { reason: "the forge is not being watched", fix: `towline plan start ${id}` };
}
