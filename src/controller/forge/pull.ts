import { headOn, reportOf } from "../../core/delivery.ts";
import type { PullRequest } from "../../core/forge.ts";
import { asUnavailable, ForgeError } from "../../core/forge-error.ts";
import type { Mismatch } from "../../core/mismatch.ts";
import { choosePull, mismatchOf } from "../../core/mismatch.ts";
import { newBody, revisedBody } from "../../core/pull-request-text.ts";
import { shortCommit } from "../../core/text.ts";
import { pullRequestTemplate } from "../../git/history.ts";
import { changeDelivery, deliveries, targetOf, watchedDeliveries } from "../../store/deliveries.ts";
import { tasks } from "../../store/tasks.ts";
import { effect } from "../../system/effect.ts";
import type { Controller } from "../controller.ts";
import { bodyFactsFor, titleFor } from "./describe.ts";
import { retarget } from "./retarget.ts";

import type { ForgeSite } from "./site.ts";

const MOST_VERIFICATIONS = 20;

/**
 * Brings the delivery's pull request to `head`, and reads it back. Each effect is looked for before it is made, so this
 * may be called again after any failure. A `head` that drops pushed commits is forced, so the caller must allow that.
 */
export async function bringUpToDate(
  controller: Controller,
  site: ForgeSite,
  id: string,
  found: PullRequest | undefined,
  head: string,
): Promise<Mismatch | undefined> {
  const { store } = controller;
  const { forge, link, mirror, base } = site;
  const delivery = deliveries.get(store, id);
  const { branch, pushed } = delivery;
  const target = targetOf(store, tasks.get(store, delivery.task));
  const remote = await site.own();
  if (target.commit) {
    const join = { branch: target.branch, commit: target.commit };
    changeDelivery(store, id, ({ joins }) => ({
      joins: [...joins.filter((each) => each.branch !== join.branch), join],
    }));
    await effect("push.join", () => remote.push(mirror, join.commit, join.branch));
  }
  // A new target starts no checks, so it goes before the push that does.
  if (found) await retarget(controller, site, delivery, found, target.branch);
  if (pushed !== head) {
    changeDelivery(store, id, { pushing: head });
    const replaces = pushed && !(await mirror.isAncestor(pushed, head)) ? pushed : undefined;
    await effect("push.head", () => remote.push(mirror, head, branch, replaces));
  }
  const facts = bodyFactsFor(controller, site, delivery, target.commit !== undefined);
  if (found) {
    const body = revisedBody(facts, found.body);
    if (body !== found.body)
      await effect("pull-request.describe", () => forge.updatePullRequest(found.number, { body }));
  } else {
    changeDelivery(store, id, { target: target.branch });
    const body = newBody(facts, await pullRequestTemplate(mirror, base.commit));
    const draft = { title: titleFor(store, delivery), body, base: target.branch, head: headOn(link, branch) };
    const { number, url } = await effect("pull-request.create", () => forge.createPullRequest(draft));
    changeDelivery(store, id, { number, url, watched: true });
  }
  return readBack(controller, site, id, head, target.branch);
}

async function readBack(
  { store }: Controller,
  { forge, link }: ForgeSite,
  id: string,
  head: string,
  target: string,
): Promise<Mismatch | undefined> {
  const delivery = deliveries.get(store, id);
  const found = await forge.findPullRequests(headOn(link, delivery.branch));
  const chosen = choosePull(delivery, found);
  const isListed = found.some(({ number }) => number === delivery.number);
  if (isListed && "mismatch" in chosen) return chosen.mismatch;
  const pull = "pull" in chosen ? chosen.pull : undefined;
  const isOwn = (commit: string): boolean =>
    delivery.verifications.some((each) => each.head === commit) || commit === delivery.pushed;
  if (!pull || (pull.head.commit !== head && isOwn(pull.head.commit)))
    throw new ForgeError("outage", `Pull request #${delivery.number} does not show ${shortCommit(head)} yet.`);
  const exact = { ...delivery, pushed: head, pushing: null, target, retargeting: null };
  const mismatch = mismatchOf(pull, { delivery: exact, repo: link.push.repo, target });
  changeDelivery(store, id, ({ verifications, ci }) => {
    const now = store.now();
    const facts = { pushed: head, pushing: null, reported: reportOf(pull, now), watched: true };
    if (mismatch) return facts;
    const verification = { number: pull.number, head, target, at: now, voidedBy: null };
    const isNew = verifications.at(-1)?.head !== head;
    return {
      ...facts,
      taking: null,
      verifications: [...verifications, verification].slice(-MOST_VERIFICATIONS),
      ci: { ...ci, since: now, verdict: null, ...(isNew && { reruns: [] }) },
    };
  });
  return mismatch;
}

/** Removes the branches that were pushed only to be the delivery's target, once they are that no longer. */
export async function removeOldJoins({ store }: Controller, site: ForgeSite, id: string): Promise<void> {
  const { joins, target } = deliveries.get(store, id);
  const kept = joins.filter(({ branch }) => branch === target);
  if (kept.length === joins.length) return;
  const remote = await site.own();
  for (const { branch, commit } of joins.filter((each) => !kept.includes(each))) {
    // Deleting it would close whatever else stands on it.
    const isInUse = watchedDeliveries(store, site.base.id).some((other) => other.target === branch);
    if (!isInUse)
      await effect("push.remove-join", () => remote.remove(site.mirror, branch, commit)).catch(asUnavailable);
  }
  changeDelivery(store, id, { joins: kept });
}
