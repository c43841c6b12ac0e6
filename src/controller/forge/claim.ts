import type { Delivery } from "../../core/delivery.ts";
import { headOn, openAdoption, reportOf } from "../../core/delivery.ts";
import type { PullRequest } from "../../core/forge.ts";
import { asUnavailable, isUnavailable } from "../../core/forge-error.ts";
import type { Mismatch } from "../../core/mismatch.ts";
import { choosePull, mismatchOf } from "../../core/mismatch.ts";
import { changeDelivery, deliveries, deliveryOnBranch, expectedOf } from "../../store/deliveries.ts";
import { tasks } from "../../store/tasks.ts";
import { effect } from "../../system/effect.ts";
import type { Controller } from "../controller.ts";
import { ownCommits } from "../stack/adopt.ts";
import type { ForgeSite } from "./site.ts";
import { fetchCommit, freshTip, requireToken } from "./site.ts";

/** The delivery's pull request if it has one, or what is wrong on the forge. */
export type Claimed = { pull: PullRequest | undefined } | { mismatch: Mismatch };

/** Finds out what the delivery's branch has on the forge, and carries out what the user has decided about that. */
export async function claim(controller: Controller, site: ForgeSite, id: string): Promise<Claimed> {
  const { store } = controller;
  const { mirror } = site;
  requireToken(site);
  const shut = await reopen(controller, site, deliveries.get(store, id));
  if (shut) return { mismatch: shut };
  const named = deliveries.get(store, id);
  const unfit =
    named.number !== null && named.url === null ? await bind(controller, site, named, named.number) : undefined;
  if (unfit) return { mismatch: unfit };
  await takeAdoption(controller, site, deliveries.get(store, id));

  const { branch, pushed, pushing } = deliveries.get(store, id);
  const chosen = choosePull(deliveries.get(store, id), await pullsFrom(site, deliveries.get(store, id)));
  if ("mismatch" in chosen) return chosen;
  const { pull } = chosen;
  // The forge's record of a pull request may lag behind its branch.
  const tip = pull && pull.state !== "open" ? pull.head.commit : await (await site.own()).tip(mirror, branch);
  const delivery = changeDelivery(store, id, {
    ...(pull && { number: pull.number, url: pull.url }),
    ...(tip === pushing && { pushed: pushing }),
    ...(!tip && !pull && { pushed: null }),
  });
  if (pull) {
    const mismatch = mismatchOf(
      { ...pull, head: { ...pull.head, commit: tip ?? pull.head.commit } },
      expectedOf(store, delivery),
    );
    return mismatch ? { mismatch } : chosen;
  }
  if (!tip || tip === delivery.pushed) return chosen;
  // The user may have pushed the task's branch themselves.
  if (pushed !== null || !ownCommits(store, tasks.get(store, delivery.task)).includes(tip))
    return { mismatch: { kind: "head", number: null, branch, found: tip, wanted: pushed } };
  changeDelivery(store, id, { pushed: tip });
  return chosen;
}

/** GitHub reopens a pull request only while its branch is where it was. */
async function reopen(
  { store }: Controller,
  site: ForgeSite,
  { id, number, branch, pushed, reopens }: Delivery,
): Promise<Mismatch | undefined> {
  if (!reopens) return undefined;
  const { forge, mirror } = site;
  if (number !== null && (await forge.pullRequest(number)).state === "closed") {
    const remote = await site.own();
    if (pushed && !(await remote.tip(mirror, branch)))
      await effect("push.restore-head", () => remote.push(mirror, pushed, branch));
    const result = await effect("pull-request.reopen", () => forge.reopenPullRequest(number)).catch(asUnavailable);
    if (isUnavailable(result))
      return { kind: "lost", number, why: `the forge will not reopen it. ${result.unavailable}` };
  }
  changeDelivery(store, id, { reopens: false });
  return undefined;
}

/** Holds a pull request that the user has named to what Towline's own must meet. Its commits become the task's. */
async function bind(
  controller: Controller,
  site: ForgeSite,
  delivery: Delivery,
  number: number,
): Promise<Mismatch | undefined> {
  const { store } = controller;
  const pull = await site.forge.pullRequest(number).catch(asUnavailable);
  if (isUnavailable(pull)) return { kind: "lost", number, why: pull.unavailable };
  const { state, head, url, base } = pull;
  if (state === "merged") return { kind: "merged", number };
  const isOwnBranch = head.branch === delivery.branch && delivery.pushed !== null;
  const bound = isOwnBranch
    ? {}
    : { branch: head.branch, pushed: head.commit, pushing: null, taking: { tip: head.commit, fork: null } };
  const mismatch = mismatchOf(pull, expectedOf(store, { ...delivery, pushed: head.commit }));
  if (mismatch) return mismatch;
  const rival = deliveryOnBranch(store, site.base, head.branch);
  if (head.branch === site.base.name || (rival && rival.id !== delivery.id))
    return {
      kind: "lost",
      number,
      why: `its branch, ${head.branch}, is ${rival ? `that of ${rival.task}` : "the base"}`,
    };
  if (!isOwnBranch) {
    await freshTip(controller, site);
    await fetchCommit(site, head.commit);
  }
  changeDelivery(store, delivery.id, {
    ...bound,
    url,
    target: base,
    reported: reportOf(pull, store.now()),
    watched: true,
  });
  return undefined;
}

/** An adoption holds only while the branch is at the commit that the user read. */
async function takeAdoption(controller: Controller, site: ForgeSite, delivery: Delivery): Promise<void> {
  const adoption = openAdoption(delivery);
  if (!adoption) return;
  const { candidate } = adoption;
  const { number, branch } = delivery;
  const now =
    number === null
      ? await (await site.own()).tip(site.mirror, branch)
      : (await site.forge.pullRequest(number)).head.commit;
  const holds = now === candidate;
  if (holds) {
    // It may have merged a newer base.
    await freshTip(controller, site);
    await fetchCommit(site, candidate);
  }
  changeDelivery(controller.store, delivery.id, ({ adoptions, pushed, taking }) => ({
    adoptions: adoptions.map((each) =>
      each.state === "open" && each.candidate === candidate ? { ...each, state: holds ? "taken" : "void" } : each,
    ),
    ...(holds && { pushed: candidate, pushing: null, taking: { tip: candidate, fork: taking ? taking.fork : pushed } }),
  }));
}

/** The forge's list may lag behind a pull request that it has just made, which is then asked for by its number. */
async function pullsFrom({ forge, link }: ForgeSite, { branch, number }: Delivery): Promise<PullRequest[]> {
  const listed = await forge.findPullRequests(headOn(link, branch));
  if (number === null || listed.some((pull) => pull.number === number)) return listed;
  const own = await forge.pullRequest(number).catch(asUnavailable);
  const isMissed = !isUnavailable(own) && own.head.branch === branch && own.head.repo === link.push.repo;
  return isMissed ? [...listed, own] : listed;
}
