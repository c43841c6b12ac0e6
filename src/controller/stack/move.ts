import type { Cause } from "../../core/cause.ts";
import { blocked, withWorkDone } from "../../core/decide.ts";
import { type Conflict, type ConflictSource, type Marks, type Merge, startOf } from "../../core/stack.ts";
import { type Changes, shortIdOf, type Task, type TaskChange } from "../../core/task.ts";
import { listOf } from "../../core/text.ts";
import type { Git } from "../../git/git.ts";
import { changesBetween } from "../../git/history.ts";
import { noteTouches } from "../../store/collisions.ts";
import { lastMessageNumber } from "../../store/messages.ts";
import type { Store } from "../../store/store.ts";
import { resolverOf } from "../../store/tasks.ts";
import { moveTask } from "../../store/transitions.ts";
import { oweWorktree, worktreeOf, worktrees } from "../../store/worktrees.ts";

/** A task's new place in its stack. */
export interface Footing {
  parent: string;
  builtOn: Marks;
  /** Null until it has a commit. */
  work: { head: string; changes: Changes; paths: string[] } | null;
  /** Where a person has left its branch in the user's repository, or in its worktree. */
  copied?: string;
  collected?: string;
  /** For the plan's history. */
  text?: string;
}

export type FoundConflict = Merge & ConflictSource & Pick<Conflict, "files" | "tasks">;

/** What must happen to a task's branch before the task goes on. */
export type Move = { footing: Footing } | { conflict: FoundConflict } | { cause: Cause };

export async function workOf(mirror: Git, parent: string, head: string): Promise<NonNullable<Footing["work"]>> {
  return { head, ...(await changesBetween(mirror, parent, head)) };
}

/** It belongs inside a transaction, and the task must have no writer. */
export function applyMove(store: Store, task: Task, move: Move): Task {
  if ("cause" in move) return moveTask(store, task, blocked(task, move.cause));
  return "conflict" in move ? meetConflict(store, task, move.conflict) : takeFooting(store, task, move.footing);
}

export function takeFooting(store: Store, task: Task, footing: Footing, change?: TaskChange): Task {
  const { parent, builtOn, work, copied, collected, text } = footing;
  const moved = work && { head: work.head, changes: work.changes };
  const after = moveTask(
    store,
    task,
    { status: task.status, parent, builtOn, ...moved, ...(copied && { copied }), ...change },
    text,
  );
  if (work) noteTouches(store, after, work.head, work.paths);
  const worktree = worktreeOf(store, after);
  if (worktree && collected) worktrees.update(store, worktree.id, { at: collected });
  if (worktree?.at && (collected ?? worktree.at) !== startOf(after)) oweWorktree(store, after, "update");
  return after;
}

function meetConflict(store: Store, task: Task, found: FoundConflict): Task {
  const after = withWorkDone(task).next;
  const resolver = found.kind === "join" ? resolverOf(store, task.plan, found.heads) : undefined;
  if (resolver) {
    const wait = { kind: "join", task: resolver.id, until: null } as const;
    return moveTask(store, task, { status: "waiting", wait, next: { ...after, retry: false } });
  }
  const conflict = { ...found, after, lastMail: lastMessageNumber(store) };
  const status = task.status === "working" ? "working" : "ready";
  const what = {
    join: `${listOf(found.tasks.map(shortIdOf))} conflict`,
    restack: "its new parent conflicts with it",
    branch: "the commits on its branch conflict with it",
  };
  const change: TaskChange = { status, conflict, next: { kind: "resolve" }, repairsUsed: 0 };
  return moveTask(store, task, change, `${what[found.kind]} in ${listOf(found.files)}, which its agent will resolve`);
}
