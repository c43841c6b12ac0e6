import { isAwaitingRelease } from "../../core/launch.ts";
import { isClosed, isLive } from "../../core/task.ts";
import { lastEventId } from "../../store/events.ts";
import { openLaunchOf } from "../../store/launches.ts";
import { cancelTask } from "../../store/redirect.ts";
import { tasks } from "../../store/tasks.ts";
import { moveTask } from "../../store/transitions.ts";
import { worktreeOf } from "../../store/worktrees.ts";
import { findTask, taskField } from "../find.ts";
import { operation, STEERING } from "../operation.ts";
import { awaitEffect, changePlan } from "../ring.ts";
import { effectOnDescendants, whatWasKept } from "./kept.ts";
import { goesOn, outcomeOf, refusal, refuseIfFinal } from "./outcome.ts";

export const hold = operation({
  input: { task: taskField },
  positionals: ["task"],
  details: "An attempt that is running finishes, and no other starts until `towline task release`.",
  example: "towline task hold tags/search",
  roles: STEERING,
  async run(input, context) {
    const { store } = context;
    const { id } = await findTask(context, input.task);
    const { status } = store.write(() => {
      const task = tasks.get(store, id);
      if (task.status === "delivered" || isClosed(task.status))
        throw refusal(task, `is ${task.status}, so there is nothing to hold`);
      return moveTask(store, task, { status: task.status, held: true });
    });
    const message = isLive(status)
      ? `${id} is ${status} and will finish that. It starts no other attempt, not even a review.`
      : `${id} is held.`;
    return outcomeOf(store, id, [message], `towline task release ${id}`);
  },
});

export const release = operation({
  input: { task: taskField },
  positionals: ["task"],
  example: "towline task release tags/search",
  roles: STEERING,
  async run(input, context) {
    const { id, plan, held } = await findTask(context, input.task);
    if (!held) return outcomeOf(context.store, id, [`${id} was not held.`], null);
    await changePlan(context, plan, (store) => tasks.update(store, id, { held: false }));
    return goesOn(context.store, id, [`${id} is released.`]);
  },
});

export const cancel = operation({
  input: { task: taskField },
  positionals: ["task"],
  details:
    "Its worktree stays, and its work is also saved to a ref under refs/towline/saved/. `towline task retry` takes it up again.",
  example: "towline task cancel tags/search",
  roles: STEERING,
  async run(input, context) {
    const { store } = context;
    const { id, plan } = await findTask(context, input.task);
    const since = lastEventId(store, plan);
    const task = await changePlan(context, plan, () => {
      const before = tasks.get(store, id);
      refuseIfFinal(before);
      if (before.status !== "cancelled") cancelTask(store, before, "It was cancelled.");
      return before;
    });
    await awaitEffect(context, plan, "its processes to end and its work to be saved", () => {
      const worktree = worktreeOf(store, task);
      return !openLaunchOf(store, id) && !(worktree && isAwaitingRelease(worktree));
    });
    const effects = effectOnDescendants(store, task, "it is retried, or removed from the plan");
    const lines = [
      `Cancelled ${id}.`,
      ...whatWasKept(store, plan, since, id),
      ...(effects.length > 0 ? effects : ["No task waits for it."]),
    ];
    return outcomeOf(store, id, lines, null);
  },
});
