import { explainOutcome } from "../../core/combination.ts";
import { messageOf, TowlineError } from "../../core/errors.ts";
import { explainCause } from "../../core/explain.ts";
import { footsOf, type Landing } from "../../core/landing.ts";
import type { Base } from "../../core/plan.ts";
import type { Request } from "../../core/request.ts";
import { releasesDependents, type Task } from "../../core/task.ts";
import { listOf } from "../../core/text.ts";
import { advanceBranch } from "../../git/base-branch.ts";
import { branchesBeside } from "../../git/delivery.ts";
import { buildLanding } from "../../git/landing.ts";
import { notLocal, refuseIfInTheWay, refuseIfRewritten } from "../../git/landing-refusals.ts";
import { keep } from "../../git/merge.ts";
import { baseRef } from "../../git/mirror.ts";
import { combinations } from "../../store/combinations.ts";
import { landersOf } from "../../store/landing.ts";
import { bases } from "../../store/plans.ts";
import { markLanded } from "../../store/redirect.ts";
import { grantRequest, requests } from "../../store/requests.ts";
import type { Store } from "../../store/store.ts";
import { inLandingOrder, tasks } from "../../store/tasks.ts";
import { effect } from "../../system/effect.ts";
import { type Controller, fetchBaseTip, type Site, siteOf } from "../controller.ts";
import { addCombination, type Combined, coversBase } from "./combine.ts";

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
  // With several bases, what can be foreseen must stop the first as well.
  for (const landing of landings.slice(1)) await isStillToMove(controller, request, landing);
  for (const [index, landing] of landings.entries()) {
    await moveBase(controller, request, landing).catch((error: unknown) => {
      if (index === 0) throw error;
      const moved = listOf(landings.slice(0, index).flatMap(({ steps }) => steps.map(({ task }) => task)));
      const why = messageOf(error).replace(/^Nothing was landed: /, "");
      throw refusal(`Only ${moved} landed: ${why}`, error instanceof TowlineError ? error.fix : request.key);
    });
  }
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
    await refuseIfBranchDiffers(site, order);
    if (!squash) await refuseIfRewritten(mirror, base.name, tip.commit, footsOf(order), `${request.key} --squash`);
    const built = await buildLanding(mirror, tip.commit, landersOf(order, { squash }), { squash });
    if ("to" in built) await refuseIfInTheWay(repository, mirror, base.name, tip.commit, await keep(mirror, built.to));
    prepared.push({ base, key: null, onto: tip.commit, order, built, isWhole: coversBase(store, base, ids) });
  }
  store.write(() => {
    const landings = prepared.map(({ base, ...combined }): Landing => {
      const { to, steps } = "to" in combined.built ? combined.built : { to: combined.onto, steps: [] };
      return { base: base.id, from: combined.onto, to, steps, combination: addCombination(store, base, combined) };
    });
    requests.update(store, request.id, { progress: { landings } });
  });
}

/** A branch that the user has reset to hold none of the task's work is no new head, and no reason to land the old. */
async function refuseIfBranchDiffers({ repository }: Site, order: readonly Task[]): Promise<void> {
  const branches = await branchesBeside(
    repository,
    order.map(({ branch }) => branch),
  );
  const task = order.find((each) => ![undefined, each.head, each.copied].includes(branches.get(each.branch)));
  if (!task) return;
  const message = `Nothing was landed: ${task.branch} no longer holds the work that was delivered. Cancel the task, or delete the branch to get that back.`;
  throw refusal(message, `towline task cancel ${task.id}`);
}

function movedMeanwhile({ key }: LandRequest, { name }: Base): TowlineError {
  return refusal(`Nothing was landed: ${name} moved while the result was being checked.`, key);
}

/** False when a crash has come between moving the base and noting that. Throws if it may no longer be moved. */
async function isStillToMove(
  controller: Controller,
  request: LandRequest,
  { base: id, from, to, steps }: Landing,
): Promise<boolean> {
  const { store } = controller;
  const { base, repository, mirror } = siteOf(controller, id);
  const branch = `refs/heads/${base.name}`;
  if ((await repository.commitOf(to)) && (await repository.isAncestor(to, branch))) return false;
  if ((await repository.commitOf(branch)) !== from) throw movedMeanwhile(request, base);
  await refuseIfInTheWay(repository, mirror, base.name, from, to);
  const changed = steps.find(({ task, head }) => requireDelivered(store, task).head !== head);
  if (changed)
    throw refusal(
      `Nothing was landed: ${changed.task} got a new commit while the result was being checked.`,
      request.key,
    );
  if (requests.get(store, request.id).outcome)
    throw refusal("Nothing was landed: the landing was withdrawn.", request.key);
  return true;
}

async function moveBase(controller: Controller, request: LandRequest, landing: Landing): Promise<void> {
  const { store, maintenance } = controller;
  const { base, project, repository, mirror } = siteOf(controller, landing.base);
  const { to, steps } = landing;
  await maintenance.run(project, async () => {
    if (
      (await isStillToMove(controller, request, landing)) &&
      !(await effect("land.move", () => advanceBranch(repository, mirror, base.name, landing)))
    )
      throw movedMeanwhile(request, base);
  });
  await effect("land.pin", () => mirror.text(["update-ref", baseRef(to), to]));
  store.write(() => {
    bases.update(store, base.id, { commit: to });
    for (const { task: id, head, commit } of steps.toReversed()) {
      const task = tasks.get(store, id);
      if (task.status === "delivered" && task.head === head) markLanded(store, task, commit, base.name);
    }
  });
}
