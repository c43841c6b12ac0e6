import type { Delivery, Pause } from "../../core/delivery.ts";
import { standingVerification } from "../../core/delivery.ts";
import { ForgeError } from "../../core/forge-error.ts";
import { explainPause, pauseAfter } from "../../core/watch.ts";
import { changeDelivery, deliveries, expectedOf } from "../../store/deliveries.ts";
import { recordEvent } from "../../store/events.ts";
import type { Store } from "../../store/store.ts";
import { quickenWatch } from "../../store/watches.ts";
import type { Controller } from "../controller.ts";
import type { ForgeSite } from "./site.ts";
import { onForge } from "./site.ts";

// What publishing one task and publishing a whole plan have in common.

/** A pause is told of once it has lasted this long. */
const QUIET = 3000;

/** Runs `work` in the base's turn. A failure that may pass pauses the delivery, and gives false. */
export async function orPause(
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
export function isReadBack(store: Store, delivery: Delivery, head: string): boolean {
  const { head: at, target } = standingVerification(delivery) ?? {};
  return at === head && target === expectedOf(store, delivery).target && target === delivery.target;
}

export function markPublished(store: Store, { base }: ForgeSite, id: string, published: string): void {
  store.write(() => {
    changeDelivery(store, id, ({ ci, reported }) => ({
      published,
      // One that is merged is read once more, to see whether it has landed.
      watched: reported !== null && reported.state !== "closed",
      ci: { ...ci, verdict: null },
    }));
    quickenWatch(store, base);
  });
}
