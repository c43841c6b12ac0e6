import { startedOver } from "../core/decide.ts";
import type { Task, TaskChange } from "../core/task.ts";
import { attempts, openAttempt } from "./attempts.ts";
import { withdrawQuestions } from "./questions.ts";
import type { Store } from "./store.ts";
import { moveTask } from "./tasks.ts";
import { worktreeOf, worktrees } from "./worktrees.ts";

/** Changes a task's course. Whatever is running for it is superseded: the controller ends it and ignores its result. */
export function redirectTask(store: Store, task: Task, change: TaskChange, text: string): Task {
  const attempt = openAttempt(store, task.id);
  if (attempt) {
    const turn = attempt.turn ?? { outcome: "interrupted", message: text };
    attempts.update(store, attempt.id, { turn, endedAt: store.now() });
  }
  const { next: planned = task.next, epoch = task.epoch } = change;
  const next = attempt && epoch === task.epoch ? { ...planned, interrupted: text } : planned;
  return moveTask(store, task, { ...change, next: { ...next, retry: false }, generation: task.generation + 1 }, text);
}

export function cancelTask(store: Store, task: Task, text: string): void {
  const none = task.status === "verifying" || task.status === "delivered";
  redirectTask(store, task, { status: "cancelled", next: none ? { kind: "work", none } : task.next }, text);
  withdrawQuestions(store, task.id);
  const worktree = worktreeOf(store, task);
  if (worktree) worktrees.update(store, worktree.id, { owed: "save" });
}

/** Gives the task a new epoch. The old worktree is saved, then removed. */
export function startTaskOver(store: Store, task: Task, text: string): Task {
  const worktree = worktreeOf(store, task);
  if (worktree) worktrees.update(store, worktree.id, { owed: "remove" });
  withdrawQuestions(store, task.id);
  return redirectTask(store, task, startedOver(task), text);
}
