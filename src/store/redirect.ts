import { isWorkers } from "../core/attempt.ts";
import { retried, startedOver } from "../core/decide.ts";
import { isReplicating } from "../core/replica.ts";
import type { Fate, Replication } from "../core/replication.ts";
import { isClosed, type Task, type TaskChange } from "../core/task.ts";
import { shortCommit } from "../core/text.ts";
import { attempts, BY_HAND, openAttempt } from "./attempts.ts";
import { cancelQueuedMail } from "./messages.ts";
import { withdrawQuestions } from "./questions.ts";
import { openReplicasOf } from "./replicas.ts";
import type { Store } from "./store.ts";
import { tasks } from "./tasks.ts";
import { moveTask } from "./transitions.ts";
import { oweWorktree } from "./worktrees.ts";

/** Changes a task's course. Whatever is running for it is superseded: the controller ends it and ignores its result. */
export function redirectTask(store: Store, task: Task, change: TaskChange, text: string): Task {
  const attempt = openAttempt(store, task.id);
  if (attempt) {
    const turn = attempt.turn ?? { outcome: "interrupted", message: text };
    attempts.update(store, attempt.id, { turn, endedAt: store.now() });
  }
  const { next: planned = task.next, epoch = task.epoch } = change;
  const next = attempt && isWorkers(attempt) && epoch === task.epoch ? { ...planned, interrupted: text } : planned;
  return moveTask(store, task, { ...change, next: { ...next, retry: false }, generation: task.generation + 1 }, text);
}

/** Its replicas are cancelled with it, and a retry takes them up again. */
export function cancelTask(store: Store, task: Task, text: string): void {
  for (const replica of openReplicasOf(store, task)) if (!isClosed(replica.status)) cancelTask(store, replica, text);
  const none = task.status === "verifying" || task.status === "delivered";
  redirectTask(store, task, { status: "cancelled", next: none ? { kind: "work", none } : task.next }, text);
  withdrawQuestions(store, task.id);
  oweWorktree(store, task, "save");
}

/** Closes a replica for good. Its work is saved, and its worktree stays until its task is archived. */
export function endReplica(store: Store, replica: Task, fate: Fate): void {
  tasks.update(store, replica.id, { fate });
  if (!isClosed(replica.status)) cancelTask(store, { ...replica, fate }, `${fate.kind}: ${fate.reason}`);
  cancelQueuedMail(store, replica.id, "Its replica had ended.");
}

/** Has a task go on without the replicas that it is waiting for, if it has any. */
export function dropReplicas(store: Store, task: Task, reason: string): Task {
  if (!task.replication || !isReplicating(task)) return task;
  for (const replica of openReplicasOf(store, task)) endReplica(store, replica, { kind: "dropped", reason });
  const replication: Replication = { ...task.replication, choice: { kind: "none" } };
  return moveTask(store, task, { status: task.status, wait: null, replication });
}

/** Gives the task a new epoch. The old worktree is saved, then removed. */
export function startTaskOver(store: Store, task: Task, text: string): Task {
  oweWorktree(store, task, "remove");
  withdrawQuestions(store, task.id);
  return redirectTask(store, dropReplicas(store, task, "its task has started over"), startedOver(task), text);
}

/** Takes what the user has left in the task's worktree as a finished turn, which is then committed and verified. */
export function takeWorkByHand(store: Store, task: Task): void {
  const { id, epoch, parent, spec } = task;
  const number = task.attempts + 1;
  const by = {
    agent: { name: BY_HAND, kind: "command", command: "" },
    session: null,
    packet: "",
    handover: null,
  } as const;
  const state = {
    turn: { outcome: "finished", summary: "" },
    head: null,
    startedAt: task.since,
    endedAt: null,
  } as const;
  attempts.insert(store, {
    task: id,
    number,
    kind: "work",
    epoch,
    contract: spec.contract,
    parent: parent ?? "",
    ...by,
    ...state,
  });
  moveTask(
    store,
    task,
    { ...retried(task), status: "ready", next: { ...task.next, none: false, retry: false }, attempts: number },
    "what is in its worktree will be verified",
  );
}

/** Records that the task's work is in its base since `commit`. Its worktree has then served its purpose. */
export function markLanded(store: Store, task: Task, commit: string, baseName: string): void {
  const change = { status: "landed", landed: commit, landingDoubt: null, next: { kind: "work" } } as const;
  redirectTask(store, task, change, `in ${baseName} at ${shortCommit(commit)}`);
  withdrawQuestions(store, task.id);
  oweWorktree(store, task, "tidy");
}
