import type { Delivery, Pause } from "../../core/delivery.ts";
import { standingVerification } from "../../core/delivery.ts";
import { TowlineError } from "../../core/errors.ts";
import { ForgeError } from "../../core/forge-error.ts";
import type { Mismatch } from "../../core/mismatch.ts";
import { commitsOf } from "../../core/stack.ts";
import type { Task } from "../../core/task.ts";
import { explainPause, pauseAfter } from "../../core/watch.ts";
import type { Git } from "../../git/git.ts";
import { treeOf, treesOf } from "../../git/history.ts";
import { keep, makeCommit } from "../../git/merge.ts";
import { deliveredOn } from "../../store/combinations.ts";
import {
  changeDelivery,
  deliveries,
  ensureDelivery,
  expectedOf,
  watchedDeliveries,
  wholeCommit,
} from "../../store/deliveries.ts";
import { leaveDelivered, standOnAll, takeMismatch } from "../../store/delivery-turns.ts";
import { recordEvent } from "../../store/events.ts";
import { bases } from "../../store/plans.ts";
import type { Store } from "../../store/store.ts";
import { inLandingOrder, tasks } from "../../store/tasks.ts";
import { quickenWatch } from "../../store/watches.ts";
import type { Controller } from "../controller.ts";
import { unchanged } from "../launching.ts";
import { findForgeCommits } from "../stack/adopt.ts";
import { stillDue } from "../stack/footing.ts";
import { applyMove, workOf } from "../stack/move.ts";
import { claim } from "./claim.ts";
import { tellIssues } from "./notes.ts";
import { bringUpToDate, removeOldJoins } from "./pull.ts";
import { deliveriesAround, refresh } from "./refresh.ts";
import { rereadIssues } from "./reread.ts";
import type { ForgeSite } from "./site.ts";
import { onForge } from "./site.ts";

/** A pause is told of once it has lasted this long. */
const QUIET = 3000;

/** Runs `work` in the base's turn. A failure that may pass pauses the delivery, and gives false. */
async function orPause(
  controller: Controller,
  { id, plan, base, task }: Delivery,
  work: (site: ForgeSite) => Promise<boolean>,
): Promise<boolean> {
  const { store } = controller;
  try {
    const isDone = await onForge(controller, base, work);
    changeDelivery(store, id, { pause: null });
    return isDone;
  } catch (error) {
    const before = deliveries.get(store, id).pause;
    const pause = error instanceof ForgeError ? pauseAfter(error, before, store.now()) : undefined;
    changeDelivery(store, id, { pause: pause ?? null });
    if (!pause) throw error;
    // A forge is often a moment behind its own git, which is no news.
    const isLong = ({ since, until }: Pause): boolean => (until ?? Infinity) - since >= QUIET;
    if (isLong(pause) && !(before && isLong(before)))
      recordEvent(store, {
        plan,
        task,
        kind: "warning",
        text: explainPause(plan, "publishing", pause, store.now()).reason ?? "",
      });
    return false;
  }
}

/** Whether the pull request has been read back at `head`, on the target that it should have now. */
function isReadBack(store: Store, delivery: Delivery, head: string): boolean {
  const { head: at, target } = standingVerification(delivery) ?? {};
  return at === head && target === expectedOf(store, delivery).target && target === delivery.target;
}

/** Gives a verified task its pull request and its note. False when the task has something else to do first, or must wait. */
export function publishTask(controller: Controller, task: Task): Promise<boolean> {
  const { store } = controller;
  const { id } = store.write(() => ensureDelivery(store, task));
  const { parent, head } = commitsOf(task);
  const isStillDue = (): boolean => stillDue(store, task) !== undefined;
  const stop = (mismatch: Mismatch): false => {
    store.write(() => {
      const now = unchanged(store, task);
      if (now) takeMismatch(store, deliveries.get(store, id), mismatch, now);
    });
    return false;
  };
  return orPause(controller, deliveries.get(store, id), async (site) => {
    if (!isReadBack(store, deliveries.get(store, id), head)) {
      await refresh(controller, site, deliveriesAround(store, task));
      if (deliveries.get(store, id).number === null) await rereadIssues(controller, site, task).catch(keepGoing);
      if (!isStillDue()) return false;
      const claimed = await claim(controller, site, id);
      if ("mismatch" in claimed) return stop(claimed.mismatch);
      if (await catchUpWithBranch(controller, site, task, deliveries.get(store, id))) return false;
      const { pull } = claimed;
      const [tree, parentTree] = await treesOf(site.mirror, head, parent);
      if (pull?.state === "merged" && tree !== parentTree && pull.head.commit !== head)
        return stop({ kind: "merged", number: pull.number });
      const hasWork = pull ? pull.state === "open" : tree !== parentTree;
      const mismatch = hasWork && isStillDue() ? await bringUpToDate(controller, site, id, pull, head) : undefined;
      if (mismatch) return stop(mismatch);
    }
    if (!isStillDue()) return false;
    await tellIssues(controller, site, id);
    await removeOldJoins(controller, site, id);
    finish(store, site, id, head);
    return true;
  });
}

/** An issue that can no longer be read is the note's to find. */
function keepGoing(error: unknown): void {
  if (!(error instanceof TowlineError)) throw error;
}

function finish(store: Store, { base }: ForgeSite, id: string, published: string): void {
  store.write(() => {
    changeDelivery(store, id, ({ ci, reported }) => ({
      published,
      watched: reported?.state === "open",
      ci: { ...ci, verdict: null },
    }));
    quickenWatch(store, base);
  });
}

/** Has the task's head hold all that its branch on the forge has, so that nothing is forced. Says whether it had to move. */
async function catchUpWithBranch(
  controller: Controller,
  site: ForgeSite,
  task: Task,
  { pushed }: Delivery,
): Promise<boolean> {
  const { store } = controller;
  const { mirror } = site;
  const { parent, head } = commitsOf(task);
  let move = await findForgeCommits(controller, site, task);
  if (!move && pushed && task.spec.settings.restack !== "rebase" && !(await mirror.isAncestor(pushed, head))) {
    const joined = await keep(
      mirror,
      await makeCommit(mirror, head, [head, pushed], `Replace the earlier work on ${task.branch}`),
    );
    move = { footing: { parent, builtOn: task.builtOn, work: await workOf(mirror, parent, joined) } };
  }
  store.write(() => {
    const now = unchanged(store, task);
    if (now && move) applyMove(store, now, move);
  });
  return move !== undefined;
}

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
    finish(store, site, id, commit);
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
