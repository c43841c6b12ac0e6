import type { Delivery } from "../../core/delivery.ts";
import { isFork } from "../../core/delivery.ts";
import type { PullRequest } from "../../core/forge.ts";
import { asUnavailable, ForgeError } from "../../core/forge-error.ts";
import { changeDelivery, deliveries } from "../../store/deliveries.ts";
import { takeMismatch } from "../../store/delivery-turns.ts";
import { recordEvent } from "../../store/events.ts";
import { tasks } from "../../store/tasks.ts";
import { effect } from "../../system/effect.ts";
import type { Controller } from "../controller.ts";
import type { States } from "./refresh.ts";
import type { ForgeSite } from "./site.ts";

/** Gives the children of merged pull requests their new targets, and notes that in `states`. */
export async function retargetChildren(controller: Controller, site: ForgeSite, states: States): Promise<void> {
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
        ? await retarget(controller, site, delivery, child, target).catch((error: unknown) =>
            keepsTarget(controller, delivery, child, error),
          )
        : await recover(controller, site, delivery, child, parent, target);
    if (moved) states.set(id, { ...child, ...moved });
    else states.delete(id);
  }
}

/** It is asked for again when the task is next published, and a refusal then blocks that task alone. */
function keepsTarget({ store }: Controller, { plan, task }: Delivery, pull: PullRequest, error: unknown): PullRequest {
  const text = `pull request #${pull.number} could not be retargeted: ${asUnavailable(error).unavailable}`;
  recordEvent(store, { plan, task, kind: "warning", text });
  return pull;
}

export async function retarget(
  { store }: Controller,
  { forge }: ForgeSite,
  { id }: Delivery,
  pull: PullRequest,
  target: string,
): Promise<PullRequest> {
  changeDelivery(store, id, { retargeting: target });
  const moved =
    pull.base === target
      ? pull
      : await effect("pull-request.retarget", () => forge.updatePullRequest(pull.number, { base: target }));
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
    if (isGone) await effect("push.restore-target", () => remote.push(mirror, commit, head.branch));
    const open = await effect("pull-request.reopen-child", () => forge.reopenPullRequest(child.number));
    const reopened = await retarget(controller, site, delivery, open, target);
    const text = `pull request #${child.number} was closed when ${head.branch} was deleted, and is open again`;
    recordEvent(store, { plan: delivery.plan, task: delivery.task, kind: "note", text });
    return reopened;
  } catch (error) {
    if (!(error instanceof ForgeError) || error.kind !== "refused") throw error;
    const why = `it was closed when ${head.branch} was deleted, and the forge will not reopen it`;
    changeDelivery(store, delivery.id, { watched: false });
    store.write(() => takeMismatch(store, delivery, { kind: "lost", number: child.number, why }));
    await effect("push.remove-target", () => remote.remove(mirror, head.branch, commit));
    return undefined;
  }
}
