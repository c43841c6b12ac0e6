import type { Delivery } from "../../core/delivery.ts";
import { TowlineError } from "../../core/errors.ts";
import type { Mismatch } from "../../core/mismatch.ts";
import { commitsOf } from "../../core/stack.ts";
import type { Task } from "../../core/task.ts";
import { treesOf } from "../../git/history.ts";
import { keep, makeCommit } from "../../git/merge.ts";
import { deliveries, ensureDelivery } from "../../store/deliveries.ts";
import { takeMismatch } from "../../store/delivery-turns.ts";
import type { Controller } from "../controller.ts";
import { unchanged } from "../launching.ts";
import { findForgeCommits } from "../stack/adopt.ts";
import { stillDue } from "../stack/footing.ts";
import { applyMove, workOf } from "../stack/move.ts";
import { claim } from "./claim.ts";
import { tellIssues } from "./notes.ts";
import { isReadBack, markPublished, orPause } from "./publishing.ts";
import { bringUpToDate, removeOldJoins } from "./pull.ts";
import { deliveriesAround, refresh } from "./refresh.ts";
import { rereadIssues } from "./reread.ts";
import type { ForgeSite } from "./site.ts";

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
    markPublished(store, site, id, head);
    return true;
  });
}

/** An issue that can no longer be read is the note's to find. */
function keepGoing(error: unknown): void {
  if (!(error instanceof TowlineError)) throw error;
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
