import type { Launch } from "../../core/launch.ts";
import { isClosed, type Task } from "../../core/task.ts";
import { shortCommit } from "../../core/text.ts";
import { describePath, onMachine } from "../../core/whereabouts.ts";
import { openLaunchOf } from "../../store/launches.ts";
import { openQuestionOf } from "../../store/questions.ts";
import { cancelTask } from "../../store/redirect.ts";
import { openReplicasOf } from "../../store/replicas.ts";
import type { Store } from "../../store/store.ts";
import { tasks } from "../../store/tasks.ts";
import { worktreeOf } from "../../store/worktrees.ts";
import { effectOnDescendants, pullsLeftOpen } from "./kept.ts";
import { namesOf } from "./names.ts";
import { outcomeOf, refuseIfFinal, type TaskOutcome } from "./outcome.ts";
import { withdrawAddition } from "./withdraw-addition.ts";

const RUNNING: Partial<Record<Launch["purpose"], string>> = {
  attempt: "running attempt",
  verify: "running checks",
  review: "running review",
};

function effectsOn(store: Store, task: Task): string[] {
  const { shortId, head } = task;
  const launch = openLaunchOf(store, task.id);
  const running = launch && RUNNING[launch.purpose];
  const question = openQuestionOf(store, task.id);
  const worktree = worktreeOf(store, task);
  return [
    running && `The ${running} of ${shortId}${onMachine(launch.machine)} would be ended.`,
    question && `Its question ${question.id} would be withdrawn.`,
    head && `The commits of ${shortId} are kept, up to ${shortCommit(head)}.`,
    worktree &&
      !worktree.removed &&
      `The worktree ${describePath(worktree)} stays, and its work would be saved under refs/towline/saved/.`,
  ].flatMap((line) => line || []);
}

/** Cancelling an added task rewires its plan, so who would still wait is found by trying it. */
function effectsOnOthers(store: Store, id: string): string[] {
  return store.rehearse(() => {
    const task = tasks.get(store, id);
    refuseIfFinal(task);
    if (task.replicaOf) return [`${task.replicaOf} would go on without it.`];
    if (task.status !== "cancelled") cancelTask(store, task, "It was cancelled.");
    const freed = withdrawAddition(store, task);
    const waiting = effectOnDescendants(store, task, "it is retried, or removed from the plan");
    return [
      ...(freed ? [`${freed} would no longer need it, and would do that part itself.`] : []),
      ...(waiting.length > 0 ? waiting : ["No task waits for it."]),
    ];
  });
}

/** It names no time or activity, so it reads the same until something changes that matters. */
export function previewCancel(store: Store, id: string): TaskOutcome {
  const onOthers = effectsOnOthers(store, id);
  return store.read(() => {
    const task = tasks.get(store, id);
    refuseIfFinal(task);
    if (task.status === "cancelled") return outcomeOf(store, id, [`${id} is cancelled already.`], null);
    const replicas = openReplicasOf(store, task).filter(({ status }) => !isClosed(status));
    const others = replicas.length > 0 ? `, and with it ${namesOf(replicas)}` : "";
    const lines = [
      `Would cancel ${id}, which is ${task.status}${others}.`,
      ...[task, ...replicas].flatMap((each) => effectsOn(store, each)),
      ...pullsLeftOpen(store, [task]),
    ];
    return outcomeOf(store, id, [...lines, ...onOthers], `towline task cancel ${id}`);
  });
}
