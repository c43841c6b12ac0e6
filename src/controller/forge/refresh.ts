import { isDeepStrictEqual } from "node:util";
import { retried } from "../../core/decide.ts";
import type { Delivery } from "../../core/delivery.ts";
import { isArmed, openAdoption, reportOf } from "../../core/delivery.ts";
import type { Check, Checks, PullRequestState } from "../../core/forge.ts";
import { ForgeError, isUnavailable } from "../../core/forge-error.ts";
import { mismatchOf } from "../../core/mismatch.ts";
import type { Task } from "../../core/task.ts";
import { holdsUncollectedWork, isClosed } from "../../core/task.ts";
import { shortCommit } from "../../core/text.ts";
import { holdsCommit } from "../../git/history.ts";
import { openAttempt } from "../../store/attempts.ts";
import {
  changeDelivery,
  deliveries,
  deliveryOf,
  expectedOf,
  isCurrent,
  noteLanding,
  tasksIn,
  watchedDeliveries,
} from "../../store/deliveries.ts";
import { isBlockedByClosing, takeMismatch } from "../../store/delivery-turns.ts";
import { bases, nudgePlan } from "../../store/plans.ts";
import { markLanded, redirectTask } from "../../store/redirect.ts";
import type { Store } from "../../store/store.ts";
import { countByStatus, parentsOf, tasks } from "../../store/tasks.ts";
import { moveTask } from "../../store/transitions.ts";
import { watches } from "../../store/watches.ts";
import type { Controller } from "../controller.ts";
import { siteOf } from "../controller.ts";
import { takeInLandings } from "../stack/look.ts";
import { retargetChildren } from "./retarget.ts";
import type { ForgeSite } from "./site.ts";
import { freshTip, requireToken } from "./site.ts";

const MERGE_LAG = 5 * 60_000;

/** By delivery. */
export type States = Map<string, PullRequestState>;

async function readStates({ store }: Controller, site: ForgeSite, some: readonly Delivery[]): Promise<States> {
  const states: States = new Map();
  if (some.length === 0) return states;
  requireToken(site);
  const read = await site.forge.pullRequestStates(some.flatMap(({ number }) => number ?? []));
  for (const delivery of some) {
    const { id, number } = delivery;
    const state = read.get(number ?? 0);
    if (!state || number === null || deliveries.get(store, id).number !== number) continue;
    if (isUnavailable(state)) {
      changeDelivery(store, id, { watched: false });
      store.write(() => takeMismatch(store, delivery, { kind: "lost", number, why: state.unavailable }));
    } else states.set(id, await caughtUp(site, deliveries.get(store, id), state));
  }
  return states;
}

/** For a while after a push, the forge may still give the head before it. The branch itself settles that. */
async function caughtUp(site: ForgeSite, delivery: Delivery, pull: PullRequestState): Promise<PullRequestState> {
  const { head } = pull;
  const isOurs = (commit: string): boolean => commit === delivery.pushed || commit === delivery.pushing;
  if (pull.state !== "open" || head.repo !== site.link.push.repo || isOurs(head.commit)) return pull;
  const commit = await (await site.own()).tip(site.mirror, delivery.branch);
  if (!commit || !isOurs(commit)) return pull;
  const awaited: Check = {
    name: "the forge's record of the push",
    state: "pending",
    url: null,
    summary: "",
    job: null,
  };
  const checks: Checks = { state: "pending", commit, checks: [awaited], required: [], absent: [] };
  return { ...pull, head: { ...head, commit }, mergeable: "unknown", checks };
}

/**
 * Reads pull requests, and takes in what has become of them. When one has ended, its children are retargeted before it
 * counts as landed, since that is what has them restacked.
 */
export async function refresh(controller: Controller, site: ForgeSite, some: readonly Delivery[]): Promise<States> {
  const { store } = controller;
  const states = await readStates(controller, site, some);
  if ([...states.values()].some(({ state }) => state !== "open")) {
    const others = watchedDeliveries(store, site.base.id).filter(({ id }) => !states.has(id));
    for (const [id, state] of await readStates(controller, site, others)) states.set(id, state);
    await retargetChildren(controller, site, states);
    store.write(() => {
      for (const [id, state] of states) dropRepair(store, deliveries.get(store, id), state);
    });
    await takeMerges(controller, site, states);
  }
  store.write(() => {
    for (const [id, state] of states) record(store, id, state);
  });
  return states;
}

/** The pull requests that a task's next step depends on. */
export function deliveriesAround(store: Store, task: Task): Delivery[] {
  const all = [...parentsOf(store, task.id), task].flatMap((each) => deliveryOf(store, each) ?? []);
  return [...new Map(all.map((each) => [each.id, each])).values()].filter(
    ({ watched, base }) => watched && base === task.base,
  );
}

function record(store: Store, id: string, state: PullRequestState): void {
  const before = deliveries.get(store, id);
  if (before.number !== state.number) return;
  const task = tasks.get(store, before.task);
  const reported = reportOf(state, store.now());
  if (!isDeepStrictEqual({ ...reported, at: 0 }, { ...before.reported, at: 0 }))
    watches.update(store, before.base, { changedAt: store.now() });
  if (isArmed(state)) noteLanding(store, id, state.head.commit);
  const delivery = changeDelivery(store, id, { reported, watched: state.state === "open" && !isClosed(task.status) });
  const mismatch = mismatchOf(state, expectedOf(store, delivery));
  const isAdopted = mismatch?.kind === "head" && openAdoption(delivery)?.candidate === mismatch.found;
  if (mismatch && !isAdopted && !delivery.reopens) takeMismatch(store, delivery, mismatch);
  if (!mismatch && isBlockedByClosing(task)) {
    moveTask(store, task, retried(task), "Its pull request has been reopened.");
    nudgePlan(store, task.plan);
  }
}

/** A repair that has not begun is pointless once the very head has been merged. */
function dropRepair(store: Store, delivery: Delivery, { state, head }: PullRequestState): void {
  const task = tasks.get(store, delivery.task);
  const isRepair = task.next.failure?.kind === "ci" || task.next.failure?.kind === "comments";
  const hasBegun = openAttempt(store, task.id) !== undefined || holdsUncollectedWork(task) || task.conflict !== null;
  if (state !== "merged" || head.commit !== task.head || !isRepair || hasBegun || isClosed(task.status)) return;
  redirectTask(store, task, { status: "verifying", next: { kind: "work" } }, "It was merged before its repair.");
  nudgePlan(store, task.plan);
}

/** The base's content decides, as for a merge by hand. Where that cannot tell, the forge's merge of the very head does. */
async function takeMerges(controller: Controller, site: ForgeSite, states: States): Promise<void> {
  const { store } = controller;
  const { base, mirror } = site;
  const tip = await freshTip(controller, site);
  const landedBefore = countByStatus(store, base.plan).landed;
  await takeInLandings(controller, siteOf(controller, base.id));
  for (const [id, { mergedCommit, head, base: target }] of [...states].reverse()) {
    if (!mergedCommit || target !== base.name) continue;
    // The forge's API may be ahead of its git.
    if (
      !(await mirror.commitOf(mergedCommit)) &&
      store.now() - (deliveries.get(store, id).reported?.at ?? 0) < MERGE_LAG
    )
      throw new ForgeError("outage", `${base.name} does not show the merged commit ${shortCommit(mergedCommit)} yet.`);
    if (!(await holdsCommit(mirror, tip, mergedCommit))) continue;
    store.write(() => {
      const delivery = deliveries.get(store, id);
      if (!isCurrent(store, delivery) || delivery.pushed !== head.commit) return;
      const merged = tasksIn(store, delivery).filter(({ landingDoubt }) => landingDoubt !== "reverted");
      bases.update(store, base.id, { commit: tip });
      for (const { id } of merged.reverse()) markLanded(store, tasks.get(store, id), mergedCommit, base.name);
    });
  }
  if (countByStatus(store, base.plan).landed !== landedBefore) nudgePlan(store, base.plan);
}
