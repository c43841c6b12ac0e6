import { isDeepStrictEqual } from "node:util";
import type { CiVerdict } from "../../core/ci.ts";
import { describeVerdict, needsPerson } from "../../core/ci.ts";
import type { Delivery } from "../../core/delivery.ts";
import { headOn, standingVerification } from "../../core/delivery.ts";
import { messageOf, TowlineError } from "../../core/errors.ts";
import { explainBlock } from "../../core/explain.ts";
import { describeDrift, explainReverted, explainVerdict } from "../../core/explain-forge.ts";
import { ForgeError, isUnavailable } from "../../core/forge-error.ts";
import { choosePull } from "../../core/mismatch.ts";
import { isHalted } from "../../core/plan.ts";
import type { Merging, Request } from "../../core/request.ts";
import type { Task } from "../../core/task.ts";
import { isClosed, isWorkDone, releasesDependents } from "../../core/task.ts";
import { listOf, oneLine, withoutStop } from "../../core/text.ts";
import { pauseAfter } from "../../core/watch.ts";
import { hasWorkflows } from "../../git/history.ts";
import { deliveryOf, isCurrent, noteLanding, tasksIn } from "../../store/deliveries.ts";
import { takeMismatch } from "../../store/delivery-turns.ts";
import { recordEvent } from "../../store/events.ts";
import { currentEvidence } from "../../store/evidence.ts";
import { landingOnForge } from "../../store/forge-status.ts";
import { openLaunchOf } from "../../store/launches.ts";
import { bases, plans } from "../../store/plans.ts";
import { markLanded } from "../../store/redirect.ts";
import { grantRequest, noteProgress, refuseRequest, requests } from "../../store/requests.ts";
import type { Store } from "../../store/store.ts";
import { inLandingOrder, tasks, tasksOfPlan } from "../../store/tasks.ts";
import { hurryWatch, quickenWatch } from "../../store/watches.ts";
import { effect } from "../../system/effect.ts";
import type { Controller } from "../controller.ts";
import { passTogether } from "./land-checks.ts";
import type { States } from "./refresh.ts";
import type { ForgeSite } from "./site.ts";

type LandRequest = Request<"land">;

const METHOD_REFUSED = /(merge commits|squash merges) are not allowed|not allowed an allowed merge style/i;

/** Takes a `land` one pull request further: the lowest that is still open, if it is this base's. */
export async function landNext(controller: Controller, site: ForgeSite, states: States): Promise<void> {
  const { store } = controller;
  const request = landingOnForge(store, site.base.plan);
  if (!request) return;
  const all = inLandingOrder(
    store,
    request.wish.tasks.map((id) => tasks.get(store, id)),
  );
  const next = all.find(({ landed }) => landed === null);
  if (!next) return store.write(() => grantRequest(store, request));
  if (next.base !== site.base.id) return quickenWatch(store, bases.get(store, next.base));
  try {
    await advance(controller, site, request, next, states);
  } catch (error) {
    const isRefusal = error instanceof ForgeError ? !pauseAfter(error, null, 0)?.until : error instanceof TowlineError;
    if (!isRefusal) throw error;
    const done = all.filter(({ landed }) => landed !== null).map(({ shortId }) => shortId);
    const what = done.length > 0 ? `Only ${listOf(done)} landed` : "Nothing was landed";
    refuseRequest(
      store,
      request,
      `${what}: ${withoutStop(messageOf(error))}.`,
      error instanceof TowlineError ? error.fix : request.key,
    );
  }
}

const refusal = (why: string, fix: string | null): TowlineError => new TowlineError("refused", why, fix);

/** Whether it will be delivered again with no person, as after a restack or a repair. */
function isOnItsWay(store: Store, task: Task): boolean {
  const plan = plans.get(store, task.plan);
  const pause = deliveryOf(store, task)?.pause;
  if (pause?.until === null) throw refusal(`publishing is paused: ${pause.message}`, `towline plan start ${plan.id}`);
  const mayStart = plan.status === "active" && !task.held;
  const needsAgent = task.status !== "verifying" || currentEvidence(store, task)?.verdict === "pending";
  if (task.status === "blocked" || isClosed(task.status) || isHalted(plan)) return false;
  return (
    openLaunchOf(store, task.id) !== undefined ||
    !needsAgent ||
    (mayStart && (task.status !== "waiting" || task.wait !== null))
  );
}

function requireOnItsWay(store: Store, task: Task): void {
  if (isOnItsWay(store, task)) return;
  const { reason, fix } = task.block
    ? explainBlock(task.id, task.block)
    : { reason: null, fix: `towline task show ${task.id}` };
  throw refusal(`${task.id} is now ${task.status}${reason ? `, because ${reason}` : ""}`, fix);
}

async function advance(
  controller: Controller,
  site: ForgeSite,
  request: LandRequest,
  task: Task,
  states: States,
): Promise<void> {
  const { store } = controller;
  const { base } = site;
  if (task.status !== "delivered") return requireOnItsWay(store, task);

  const delivery = deliveryOf(store, task);
  if (site.link.pullRequests === "single" && !(delivery && isCurrent(store, delivery))) {
    const [open] = tasksOfPlan(store, base.plan).filter(({ status }) => status !== "delivered" && !isClosed(status));
    return requireOnItsWay(store, open ?? { ...task, status: "verifying" });
  }
  if (task.landingDoubt === "reverted") {
    const { reason, fix } = explainReverted(task.id, base.name);
    throw refusal(`${task.id} cannot be merged again: ${reason}`, fix);
  }
  // It changes nothing, and lands with what it is built on.
  if (!delivery?.number) return store.write(() => markLanded(store, task, base.commit, base.name));
  const { number, reported, ci } = delivery;
  const pull = states.get(delivery.id);
  if (reported?.state === "merged") {
    const why = `pull request #${number} was merged into ${reported.base}, and ${base.name} is not proved to hold its work`;
    throw refusal(why, `towline task retry ${task.id} --pr new`);
  }
  const head = standingVerification(delivery)?.head;
  if (!pull || !head || !ci.verdict || !isCurrent(store, delivery)) return;
  if (pull.base !== base.name)
    throw refusal(`pull request #${number} is to be merged into ${pull.base}`, `towline delivery verify ${task.id}`);
  const queue = pull.queue && !isUnavailable(pull.queue) ? pull.queue : undefined;
  if (queue?.isQueued) return noteProgress(store, request, { merging: { number, head } });
  if (ci.verdict.kind === "pending") return;
  await requireFit(store, site, delivery, ci.verdict);
  // A crash may have come between recording the wish and asking for it, and the queue has then never had it.
  const wasQueued = queue?.lastRemoval !== null || ci.landing?.head === head;
  if (queue && wasQueued && isDeepStrictEqual(request.progress.merging, { number, head }))
    throw refusal(
      `pull request #${number} dropped out of the merge queue${queue.lastRemoval ? ` (${oneLine(queue.lastRemoval, 200)})` : ""}`,
      request.key,
    );
  const rest = request.wish.tasks.map((id) => tasks.get(store, id)).filter((each) => each.base === base.id);
  // Those above it are restacked after each merge, and are checked together only once that is over.
  if (rest.some((each) => !releasesDependents(each) && isWorkDone(each) && isOnItsWay(store, each))) return;
  if (!(await passTogether(controller, site, request, rest))) return;
  const chosen = choosePull(delivery, await site.forge.findPullRequests(headOn(site.link, delivery.branch)));
  if ("mismatch" in chosen) return store.write(() => takeMismatch(store, delivery, chosen.mismatch));
  await merge(controller, site, request, { number, head }, queue !== undefined);
  if (queue && requests.get(store, request.id).progress.merging?.number === number)
    noteLanding(store, delivery.id, head);
}

/** Throws for a pull request that a person must look at first. */
async function requireFit(
  store: Store,
  { base, mirror }: ForgeSite,
  delivery: Delivery,
  verdict: CiVerdict,
): Promise<void> {
  const unwanted = tasksIn(store, delivery).find(
    ({ drift }) => drift?.includes("closed") || drift?.includes("removed"),
  );
  if (unwanted?.drift)
    throw refusal(
      `the issue of ${unwanted.id} ${describeDrift(unwanted.drift)}; undo that, or give the task up`,
      `towline task cancel ${unwanted.id}`,
    );
  const isUntested = verdict.kind === "missing" && (await hasWorkflows(mirror, base.commit));
  if (!needsPerson(verdict) && !isUntested) return;
  const { reason = describeVerdict(verdict, base.name), fix } = explainVerdict(delivery) ?? {};
  throw refusal(
    `pull request #${delivery.number} is not green: ${reason}`,
    fix ?? `towline task accept ${delivery.task}`,
  );
}

/** Whatever the reply, the next reading says what became of it. */
async function merge(
  { store }: Controller,
  { forge, base }: ForgeSite,
  request: LandRequest,
  merging: Merging,
  hasQueue: boolean,
): Promise<void> {
  const { number, head } = merging;
  const isWanted = (): boolean => requests.get(store, request.id).outcome === null;
  if (isWanted()) await effect("land.ready", () => forge.markReady(number));
  if (!isWanted()) return;
  noteProgress(store, request, { merging });
  try {
    await (hasQueue
      ? effect("land.enqueue", () => forge.enqueue(number, head))
      : effect("land.merge", () => forge.merge(number, head, request.wish.squash ? "squash" : "merge")));
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    if (error.kind !== "outcome-unknown") noteProgress(store, request, { merging: undefined });
    if (error.kind !== "refused") throw error;
    const other = request.wish.squash ? request.key.replace(/ --squash$/, "") : `${request.key} --squash`;
    const fix = METHOD_REFUSED.test(error.message) ? other : request.key;
    throw refusal(`the forge refused to merge pull request #${number}: ${error.message}`, fix);
  }
  const text = `Pull request #${number} is ${hasQueue ? "in the merge queue" : "merged"}.`;
  recordEvent(store, { plan: base.plan, task: null, kind: "note", text });
  hurryWatch(store, base);
}
