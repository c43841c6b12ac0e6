import { isDeepStrictEqual } from "node:util";
import type { Delivery } from "../../core/delivery.ts";
import { isFork, openAdoption, reportOf } from "../../core/delivery.ts";
import type { PullRequest, PullRequestState } from "../../core/forge.ts";
import { ForgeError, isUnavailable } from "../../core/forge-error.ts";
import { mismatchOf } from "../../core/mismatch.ts";
import type { Task } from "../../core/task.ts";
import { isClosed } from "../../core/task.ts";
import { shortCommit } from "../../core/text.ts";
import { holdsCommit } from "../../git/history.ts";
import {
  changeDelivery,
  deliveries,
  deliveryOf,
  expectedOf,
  isCurrent,
  tasksIn,
  watchedDeliveries,
} from "../../store/deliveries.ts";
import { takeMismatch } from "../../store/delivery-turns.ts";
import { recordEvent } from "../../store/events.ts";
import { bases, nudgePlan } from "../../store/plans.ts";
import { markLanded } from "../../store/redirect.ts";
import type { Store } from "../../store/store.ts";
import { countByStatus, parentsOf, tasks } from "../../store/tasks.ts";
import { watches } from "../../store/watches.ts";
import type { Controller } from "../controller.ts";
import { siteOf } from "../controller.ts";
import { takeInLandings } from "../stack/look.ts";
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
    if (!isUnavailable(state)) states.set(id, state);
    else {
      changeDelivery(store, id, { watched: false });
      store.write(() => takeMismatch(store, delivery, { kind: "lost", number, why: state.unavailable }));
    }
  }
  return states;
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
  const delivery = changeDelivery(store, id, { reported, watched: state.state === "open" && !isClosed(task.status) });
  const mismatch = mismatchOf(state, expectedOf(store, delivery));
  const isAdopted = mismatch?.kind === "head" && openAdoption(delivery)?.candidate === mismatch.found;
  if (mismatch && !isAdopted && !delivery.reopens) takeMismatch(store, delivery, mismatch);
}

async function retargetChildren(controller: Controller, site: ForgeSite, states: States): Promise<void> {
  const merged = new Map(
    [...states.values()].flatMap((pull) =>
      pull.state === "merged" && !isFork(site.link) ? [[pull.head.branch, pull]] : [],
    ),
  );
  // A parent may have been merged into its own parent, which has been merged since.
  const heirOf = (branch: string, left = merged.size): string => {
    const pull = merged.get(branch);
    return pull && left > 0 ? heirOf(pull.base, left - 1) : branch;
  };
  for (const [id, child] of states) {
    const delivery = deliveries.get(controller.store, id);
    const parent = merged.get(delivery.target ?? "");
    if (!parent || child.state === "merged") continue;
    const target = heirOf(parent.base);
    // With any other base, a person has had a hand in it.
    if (child.base !== parent.head.branch && child.base !== target) continue;
    const moved =
      child.state === "open"
        ? await retarget(controller, site, delivery, child, target)
        : await recover(controller, site, delivery, child, parent, target);
    if (moved) states.set(id, { ...child, ...moved });
    else states.delete(id);
  }
}

export async function retarget(
  { store }: Controller,
  { forge }: ForgeSite,
  { id }: Delivery,
  pull: PullRequest,
  target: string,
): Promise<PullRequest> {
  changeDelivery(store, id, { retargeting: target });
  const moved = pull.base === target ? pull : await forge.updatePullRequest(pull.number, { base: target });
  if (moved.base === target)
    changeDelivery(store, id, ({ ci }) => ({ target, retargeting: null, ci: { ...ci, since: store.now() } }));
  return moved;
}

/** GitHub closes a pull request whose base is deleted, and reopens it only while that branch is there. Undefined if it will not. */
async function recover(
  controller: Controller,
  site: ForgeSite,
  delivery: Delivery,
  child: PullRequest,
  { head }: PullRequest,
  target: string,
): Promise<PullRequest | undefined> {
  const { store } = controller;
  const { mirror, forge } = site;
  const remote = await site.own();
  const isGone = !(await remote.tip(mirror, head.branch));
  // Otherwise a person has closed it.
  if (child.base !== head.branch || (!isGone && delivery.retargeting === null)) return child;
  const commit = tasks.get(store, delivery.task).parent ?? head.commit;
  const scaffold = { branch: head.branch, commit };
  changeDelivery(store, delivery.id, ({ joins }) => ({
    retargeting: target,
    joins: isGone ? [...joins, scaffold] : joins,
  }));
  try {
    if (isGone) await remote.push(mirror, commit, head.branch);
    const reopened = await retarget(controller, site, delivery, await forge.reopenPullRequest(child.number), target);
    const text = `pull request #${child.number} was closed when ${head.branch} was deleted, and is open again`;
    recordEvent(store, { plan: delivery.plan, task: delivery.task, kind: "note", text });
    return reopened;
  } catch (error) {
    if (!(error instanceof ForgeError) || error.kind !== "refused") throw error;
    const why = `it was closed when ${head.branch} was deleted, and the forge will not reopen it`;
    changeDelivery(store, delivery.id, { watched: false });
    store.write(() => takeMismatch(store, delivery, { kind: "lost", number: child.number, why }));
    await remote.remove(mirror, head.branch, commit);
    return undefined;
  }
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
