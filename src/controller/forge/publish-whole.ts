import type { Mismatch } from "../../core/mismatch.ts";
import type { Git } from "../../git/git.ts";
import { treeOf, treesOf } from "../../git/history.ts";
import { keep, makeCommit } from "../../git/merge.ts";
import { deliveredOn } from "../../store/combinations.ts";
import { changeDelivery, deliveries, ensureDelivery, watchedDeliveries, wholeCommit } from "../../store/deliveries.ts";
import { leaveDelivered, standOnAll, takeMismatch } from "../../store/delivery-turns.ts";
import { recordEvent } from "../../store/events.ts";
import { bases } from "../../store/plans.ts";
import { inLandingOrder, tasks } from "../../store/tasks.ts";
import type { Controller } from "../controller.ts";
import { findForgeCommits } from "../stack/adopt.ts";
import { claim } from "./claim.ts";
import { tellIssues } from "./notes.ts";
import { isReadBack, markPublished, orPause } from "./publishing.ts";
import { bringUpToDate } from "./pull.ts";
import { refresh } from "./refresh.ts";

/** Under `pullRequests: single`: publishes all of a base's tasks as `commit`, on which they have passed together. */
export async function publishWhole(controller: Controller, baseId: number, commit: string): Promise<void> {
  const { store } = controller;
  const last = inLandingOrder(store, deliveredOn(store, bases.get(store, baseId))).at(-1);
  if (!last) return;
  const { id } = store.write(() => changeDelivery(store, ensureDelivery(store, last).id, { task: last.id }));
  const stop = (mismatch: Mismatch): false => {
    store.write(() => takeMismatch(store, deliveries.get(store, id), mismatch));
    return false;
  };
  await orPause(controller, deliveries.get(store, id), async (site) => {
    const { mirror } = site;
    const isStillDue = (): boolean => wholeCommit(store, bases.get(store, baseId)) === commit;
    await refresh(controller, site, watchedDeliveries(store, baseId));
    if (!isStillDue()) return false;
    const claimed = await claim(controller, site, id);
    if ("mismatch" in claimed) return stop(claimed.mismatch);
    if (claimed.pull?.state === "merged") return stop({ kind: "merged", number: claimed.pull.number });
    const delivery = deliveries.get(store, id);
    if (await findForgeCommits(controller, site, last)) {
      const next = { kind: "work", none: true, restack: standOnAll(store, delivery, last) } as const;
      store.write(() =>
        leaveDelivered(
          store,
          tasks.get(store, last.id),
          { status: "ready", next },
          "it takes in the commits on the pull request",
        ),
      );
      return false;
    }
    const head = await onTopOf(mirror, delivery.pushed, commit, `Combine ${delivery.plan}`);
    const isEmpty = !claimed.pull && (await treeOf(mirror, head)) === (await treeOf(mirror, site.base.commit));
    const mismatch =
      isEmpty || isReadBack(store, delivery, head)
        ? undefined
        : await bringUpToDate(controller, site, id, claimed.pull, head);
    if (mismatch) return stop(mismatch);
    if (!isStillDue()) return false;
    await tellIssues(controller, site, id);
    markPublished(store, site, id, commit);
    const { url } = deliveries.get(store, id);
    if (url) recordEvent(store, { plan: delivery.plan, task: null, kind: "note", text: `The tasks are in ${url}` });
    return true;
  });
}

/** A commit with the tree of `commit` that `pushed` can move forward to. */
async function onTopOf(mirror: Git, pushed: string | null, commit: string, message: string): Promise<string> {
  if (!pushed || (await mirror.isAncestor(pushed, commit))) return commit;
  const [tree, pushedTree] = await treesOf(mirror, commit, pushed);
  if (tree === pushedTree && (await mirror.isAncestor(commit, pushed))) return pushed;
  return keep(mirror, await makeCommit(mirror, commit, [pushed, commit], message));
}
