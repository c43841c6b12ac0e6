import { isAwaitingRelease } from "../../core/launch.ts";
import { lastEventId } from "../../store/events.ts";
import { openLaunchOf } from "../../store/launches.ts";
import { cancelTask } from "../../store/redirect.ts";
import { withReplicas } from "../../store/replicas.ts";
import { tasks } from "../../store/tasks.ts";
import { worktreeOf } from "../../store/worktrees.ts";
import { asWork, findTask, taskField } from "../find.ts";
import { watchUnreached } from "../machine/unreached.ts";
import { flag, OPERATING, operation } from "../operation.ts";
import { awaitEffect, changePlan } from "../ring.ts";
import { previewCancel } from "./cancel-preview.ts";
import { effectOnDescendants, pullsLeftOpen, whatWasKept } from "./kept.ts";
import { outcomeOf, refuseIfFinal } from "./outcome.ts";
import { withdrawAddition } from "./withdraw-addition.ts";

export const cancel = operation({
  input: { task: taskField, dryRun: flag("Say what would end, and change nothing") },
  positionals: ["task"],
  details:
    "Its worktree stays, and its work is also saved to a ref under refs/towline/saved/. `towline task retry` takes it up again.",
  example: "towline task cancel tags/search",
  roles: OPERATING,
  effect: "destroys",
  async run(input, context) {
    const { store } = context;
    const { id, plan } = asWork(await findTask(context, input.task));
    if (input.dryRun) return previewCancel(store, id);
    const since = lastEventId(store, plan);
    const warn = watchUnreached(context, plan, id);
    const { task, freed } = await changePlan(context, plan, () => {
      const before = tasks.get(store, id);
      refuseIfFinal(before);
      if (before.status !== "cancelled") cancelTask(store, before, "It was cancelled.");
      return { task: before, freed: withdrawAddition(store, before) };
    });
    await awaitEffect(
      context,
      plan,
      "its processes to end and its work to be saved",
      () =>
        withReplicas(store, [task]).every((each) => {
          const worktree = worktreeOf(store, each);
          return !openLaunchOf(store, each.id) && !(worktree && isAwaitingRelease(worktree));
        }),
      warn,
    );
    const effects = task.replicaOf
      ? [`${task.replicaOf} goes on without it.`]
      : effectOnDescendants(store, task, "it is retried, or removed from the plan");
    const lines = [
      `Cancelled ${id}.`,
      ...whatWasKept(store, plan, since, id),
      ...pullsLeftOpen(store, [task]),
      ...(freed ? [`${freed} no longer needs it, and does that part itself.`] : []),
      ...(effects.length > 0 ? effects : ["No task waits for it."]),
    ];
    return outcomeOf(store, id, lines, null);
  },
});
