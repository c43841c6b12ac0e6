import { explainOutcome } from "../../core/combination.ts";
import { TowlineError } from "../../core/errors.ts";
import { explainCause } from "../../core/explain.ts";
import type { Landing } from "../../core/landing.ts";
import type { Base } from "../../core/plan.ts";
import type { Request } from "../../core/request.ts";
import type { Task } from "../../core/task.ts";
import { isClosed, releasesDependents } from "../../core/task.ts";
import { advanceBranch, notLocal, refuseIfInTheWay } from "../../git/base-branch.ts";
import { buildLanding } from "../../git/landing.ts";
import { keep } from "../../git/merge.ts";
import { baseRef } from "../../git/mirror.ts";
import { combinations } from "../../store/combinations.ts";
import { landersOf } from "../../store/landing.ts";
import { bases } from "../../store/plans.ts";
import { markLanded } from "../../store/redirect.ts";
import { grantRequest, requests } from "../../store/requests.ts";
import type { Store } from "../../store/store.ts";
import { inLandingOrder, tasks, tasksOfPlan } from "../../store/tasks.ts";
import type { Controller } from "../controller.ts";
import { fetchBaseTip, siteOf } from "../controller.ts";
import type { Combined } from "./combine.ts";
import { addCombination } from "./combine.ts";

type LandRequest = Request<"land">;

/** Thrown to refuse the request, with nothing changed. */
function refusal(message: string, fix: string | null): TowlineError {
  return new TowlineError("refused", message, fix);
}

/** Whether the next part of the landing can be done now. `isMoving` tells a task that will change with no person. */
export function isLandingDue(
  store: Store,
  { wish, progress }: LandRequest,
  isMoving: (task: Task) => boolean,
): boolean {
  if (progress.landings)
    return progress.landings.every(({ combination }) => combinations.get(store, combination).outcome);
  return !wish.tasks.some((id) => isMoving(tasks.get(store, id)));
}

/** First builds the exact commits and has them checked. Then, when it is called again, moves the bases to them. */
export async function land(controller: Controller, request: LandRequest): Promise<void> {
  const { landings } = request.progress;
  if (!landings) return prepare(controller, request);
  const { store } = controller;
  for (const { base, combination } of landings) {
    const { outcome } = combinations.get(store, combination);
    if (!outcome || outcome.kind === "passed") continue;
    const { reason, fix } = explainOutcome(outcome, bases.get(store, base).name, request.key);
    throw refusal(`Nothing was landed: ${reason}.`, fix);
  }
  for (const landing of landings) await moveBase(controller, request, landing);
  grantRequest(store, request);
}

function requireDelivered(store: Store, id: string): Task {
  const task = tasks.get(store, id);
  if (releasesDependents(task)) return task;
  const { reason, fix } = task.block
    ? explainCause(id, task.block.cause)
    : { reason: null, fix: `towline task show ${id}` };
  throw refusal(`Nothing was landed: ${id} is now ${task.status}${reason ? `, because ${reason}` : ""}.`, fix);
}

async function prepare(controller: Controller, request: LandRequest): Promise<void> {
  const { store } = controller;
  const { tasks: ids, squash } = request.wish;
  const all = inLandingOrder(
    store,
    ids.map((id) => requireDelivered(store, id)).filter(({ landed }) => landed === null),
  );
  const prepared: (Combined & { base: Base })[] = [];
  for (const id of new Set(all.map(({ base }) => base))) {
    const site = siteOf(controller, id);
    const { base, mirror, repository } = site;
    const tip = await fetchBaseTip(controller, site);
    if (!tip?.isLocal) throw notLocal(base, site.project);
    const order = all.filter((task) => task.base === id);
    const built = await buildLanding(mirror, tip.commit, landersOf(order, { squash }), { squash });
    if ("to" in built) await refuseIfInTheWay(repository, mirror, base.name, tip.commit, await keep(mirror, built.to));
    const isWhole = tasksOfPlan(store, base.plan).every(
      (task) => task.base !== id || isClosed(task.status) || ids.includes(task.id),
    );
    prepared.push({ base, key: null, onto: tip.commit, order, built, isWhole });
  }
  store.write(() => {
    const landings = prepared.map(({ base, ...combined }): Landing => {
      const { to, steps } = "to" in combined.built ? combined.built : { to: combined.onto, steps: [] };
      return { base: base.id, from: combined.onto, to, steps, combination: addCombination(store, base, combined) };
    });
    requests.update(store, request.id, { progress: { landings } });
  });
}

async function moveBase(controller: Controller, request: LandRequest, landing: Landing): Promise<void> {
  const { store, maintenance } = controller;
  const { base, project, repository, mirror } = siteOf(controller, landing.base);
  const { from, to, steps } = landing;
  await maintenance.run(project, async () => {
    // A crash may have come between moving the base and noting that.
    if ((await repository.commitOf(to)) && (await repository.isAncestor(to, `refs/heads/${base.name}`))) return;
    const changed = steps.find(({ task, head }) => requireDelivered(store, task).head !== head);
    if (changed)
      throw refusal(`${changed.task} has a new commit, which came while the result was being checked.`, request.key);
    await refuseIfInTheWay(repository, mirror, base.name, from, to);
    if (!(await advanceBranch(repository, mirror, base.name, landing)))
      throw refusal(`${base.name} moved while the result was being checked, and is left where it is.`, request.key);
  });
  await mirror.text(["update-ref", baseRef(to), to]);
  store.write(() => {
    bases.update(store, base.id, { commit: to });
    for (const { task: id, head, commit } of steps.toReversed()) {
      const task = tasks.get(store, id);
      if (task.status === "delivered" && task.head === head) markLanded(store, task, commit, base.name);
    }
  });
}
