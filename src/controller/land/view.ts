import { existsSync } from "node:fs";
import { describeFailure } from "../../core/cause.ts";
import { TowlineError } from "../../core/errors.ts";
import { failureOf } from "../../core/evidence.ts";
import { explainCause } from "../../core/explain.ts";
import type { Launch } from "../../core/launch.ts";
import { LOCAL } from "../../core/machine.ts";
import type { Request } from "../../core/request.ts";
import { deliveredOn } from "../../store/combinations.ts";
import { recordEvent } from "../../store/events.ts";
import { noCombinedResult } from "../../store/landing.ts";
import { grantRequest, openRequests, refuseRequest, requests } from "../../store/requests.ts";
import type { Store } from "../../store/store.ts";
import { inLandingOrder } from "../../store/tasks.ts";
import { viewsOf, worktrees } from "../../store/worktrees.ts";
import { type Controller, siteOf } from "../controller.ts";
import { endLaunch, isWorthRepeating, launchHost } from "../launching.ts";
import { isComplete } from "../verify/results.ts";
import { spotOn, viewWorktree } from "../worktrees.ts";
import { combineHeads } from "./combine.ts";

/** Checks out what is delivered so far, combined, for `plan open`. */
export async function openView(controller: Controller, request: Request<"open">): Promise<void> {
  const { store } = controller;
  const site = siteOf(controller, request.wish.base);
  const { base } = site;
  const order = inLandingOrder(store, deliveredOn(store, base));
  const last = order.at(-1);
  if (!last) throw new TowlineError("refused", `${base.plan} has no delivered task.`, `towline plan show ${base.plan}`);
  const built = await combineHeads(controller, site, base.commit, order);
  if ("conflict" in built) throw noCombinedResult(store, base, order, built.conflict);
  const spot = await spotOn(controller, LOCAL, last.spec.settings);
  await launchHost(controller, () => {
    const views = viewsOf(store, base.plan).filter((view) => view.base === base.id && !view.owed);
    const same = views.find(({ at, path }) => at === built.to && existsSync(path));
    for (const { id } of views.filter((view) => view !== same)) worktrees.update(store, id, { owed: "remove" });
    const worktree = same ?? viewWorktree(controller, last, built.to, spot);
    requests.update(store, request.id, { progress: { worktree: worktree.id } });
    if (same) return void grantRequest(store, request);
    return { purpose: "view", worktree, work: { kind: "view", commit: built.to } };
  });
}

export function concludeView({ store }: Controller, launch: Launch): void {
  const { obstacle, jobs } = launch.progress;
  const failure = jobs.map(failureOf).find(Boolean);
  store.write(() => {
    endLaunch(store, launch);
    if (isWorthRepeating(store, launch)) return openAgain(store, launch);
    if (failure)
      recordEvent(store, {
        plan: launch.plan,
        task: null,
        kind: "warning",
        text: `${describeFailure(failure)}; see ${failure.log}`,
      });
    endView(
      store,
      launch,
      isComplete(launch) ? null : obstacle ? explainCause(launch.plan, obstacle).reason : "its host ended early",
    );
  });
}

function requestsFor(store: Store, { plan, worktree }: Launch): Request[] {
  return openRequests(store, plan).filter(({ progress }) => progress.worktree === worktree);
}

/** In a new worktree, since this one may be half made. */
function openAgain(store: Store, launch: Launch): void {
  worktrees.update(store, launch.worktree, { owed: "remove" });
  for (const { id } of requestsFor(store, launch)) requests.update(store, id, { progress: {} });
}

export function endView(store: Store, launch: Launch, problem: string | null): void {
  if (problem) worktrees.update(store, launch.worktree, { owed: "remove" });
  for (const request of requestsFor(store, launch)) {
    if (problem) refuseRequest(store, request, `The worktree could not be made: ${problem}`, request.key);
    else grantRequest(store, request);
  }
}
