import type { Delivery } from "../../core/delivery.ts";
import { publishes } from "../../core/delivery.ts";
import { mayMove } from "../../core/stack.ts";
import type { Task } from "../../core/task.ts";
import { deliveries, deliveryOf, ensureDelivery } from "../../store/deliveries.ts";
import { takeMismatch } from "../../store/delivery-turns.ts";
import { hasUnmetNeed } from "../../store/edges.ts";
import { moveTask } from "../../store/transitions.ts";
import type { Controller } from "../controller.ts";
import { unchanged } from "../launching.ts";
import { findForgeCommits } from "../stack/adopt.ts";
import { lacksFooting } from "../stack/footing.ts";
import { applyMove } from "../stack/move.ts";
import { claim } from "./claim.ts";
import { deliveriesAround, refresh } from "./refresh.ts";
import { rereadIssues } from "./reread.ts";
import type { ForgeSite } from "./site.ts";
import { onForge, warnOfFailure } from "./site.ts";

/**
 * Reads the task's issue and pull request again before an agent is paid for it. Says whether it may go on as it is. While
 * the forge cannot be reached it does, since local work need not wait, and all is read again before it is published.
 */
export async function mayStillStart(controller: Controller, task: Task): Promise<boolean> {
  const { store } = controller;
  const isNamed = (delivery: Delivery | undefined): boolean =>
    delivery !== undefined && delivery.number !== null && delivery.url === null;
  try {
    await onForge(controller, task.base, async (site) => {
      if (publishes(site.base)) await refresh(controller, site, deliveriesAround(store, task));
      await rereadIssues(controller, site, task);
      if (site.link.pullRequests === "each" && unchanged(store, task) && !hasUnmetNeed(store, task.id))
        await lookAtBranch(controller, site, task);
    });
  } catch (error) {
    // Its work is to begin from that pull request's commits.
    if (isNamed(deliveryOf(store, task))) throw error;
    warnOfFailure(
      controller,
      task.plan,
      task.id,
      "it starts without its issue and pull request being read again",
    )(error);
  }
  const now = unchanged(store, task);
  return now?.head === task.head && now.conflict?.theirs === task.conflict?.theirs;
}

async function lookAtBranch(controller: Controller, site: ForgeSite, task: Task): Promise<void> {
  const { store } = controller;
  const { id } = store.write(() => ensureDelivery(store, task));
  const claimed = await claim(controller, site, id);
  const merged = "pull" in claimed && claimed.pull?.state === "merged" ? claimed.pull : undefined;
  const mismatch =
    "mismatch" in claimed ? claimed.mismatch : merged && ({ kind: "merged", number: merged.number } as const);
  const mayTake = !mismatch && mayMove(task) && (task.head === null || !lacksFooting(store, task));
  const move = mayTake ? await findForgeCommits(controller, site, task) : undefined;
  store.write(() => {
    const now = unchanged(store, task);
    if (now && mismatch) takeMismatch(store, deliveries.get(store, id), mismatch, now);
    else if (now && move)
      applyMove(
        store,
        now.head ? now : moveTask(store, now, { status: now.status, next: { ...now.next, restack: "base" } }),
        move,
      );
  });
}
