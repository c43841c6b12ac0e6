import { isClosed, type Task } from "../../core/task.ts";
import { plural } from "../../core/text.ts";
import { plans } from "../../store/plans.ts";
import { openRequests } from "../../store/requests.ts";
import type { Store } from "../../store/store.ts";
import { tasksOfPlan } from "../../store/tasks.ts";
import { pullsLeftOpen } from "../task/kept.ts";
import { namesOf } from "../task/names.ts";

export function isCancelledWithPlan({ status }: Task): boolean {
  return status !== "delivered" && !isClosed(status);
}

/** It names no time and no passing status, since the dashboard cancels only while the preview still reads the same. */
export function previewCancel(store: Store, id: string): string {
  const all = tasksOfPlan(store, id);
  const open = all.filter(isCancelledWithPlan);
  const kept = all.filter(({ status }) => status === "delivered" || status === "landed");
  const lands = openRequests(store, id).some(({ wish }) => wish.kind === "land");
  const again = plans.get(store, id).status === "cancelled" ? " again" : "";
  return [
    `Would cancel ${id}${again}, with ${plural(open.length, "unfinished task")}${open.length > 0 ? `: ${namesOf(open, 20)}` : ""}.`,
    ...(open.length > 0 ? ["Their processes would be ended, and their work saved under refs/towline/saved/."] : []),
    ...(kept.length > 0 ? [`Kept as delivered or landed: ${namesOf(kept, 20)}.`] : []),
    ...(lands ? ["The landing that is under way would be withdrawn."] : []),
    "Branches and worktrees stay.",
    ...pullsLeftOpen(store, all),
  ].join("\n");
}
