import type { ArchiveFacts } from "../core/archive.ts";
import type { Worktree } from "../core/launch.ts";
import type { ArchiveMode } from "../core/request.ts";
import type { Task } from "../core/task.ts";
import { worktreeAheadOf } from "./ahead.ts";
import { openLaunchOf } from "./launches.ts";
import { cancelQueuedMail, messagesOf } from "./messages.ts";
import { questionsOf, withdrawQuestions } from "./questions.ts";
import { redirectTask } from "./redirect.ts";
import type { Store } from "./store.ts";
import { tasks } from "./tasks.ts";
import { worktreesOf } from "./worktrees.ts";

export function archiveFactsOf(store: Store, task: Task): ArchiveFacts {
  const launch = openLaunchOf(store, task.id);
  return {
    task,
    hasHost: launch !== undefined && launch.purpose !== "release",
    questions: questionsOf(store, task.id).flatMap(({ id, state, key }) => (state === "open" && !key ? id : [])),
    doubts: messagesOf(store, task.id).flatMap(({ id, state, doubt }) => (state === "unknown" && doubt ? id : [])),
  };
}

const RECORDS: Record<ArchiveMode, string> = {
  landed: "It is archived, having landed.",
  abandoned: "It is archived, and its work is given up.",
  forced: "It is archived by force.",
};

/** Archiving is final, so nothing is left that waits for the task. Whatever still runs for it is superseded. */
export function archiveTask(store: Store, task: Task, how: ArchiveMode): void {
  redirectTask(store, task, { status: "archived", archived: { how, at: store.now() } }, RECORDS[how]);
  withdrawQuestions(store, task.id);
  cancelQueuedMail(store, task.id, "Its task was archived.");
}

/** The worktrees of the tasks that have not been removed, with those that were made ahead for them. */
export function worktreesLeft(store: Store, ids: readonly string[]): Worktree[] {
  const aheadOf = (id: string): Worktree[] => {
    const worktree = worktreeAheadOf(store, tasks.get(store, id));
    return worktree ? [{ ...worktree, task: id }] : [];
  };
  return ids.flatMap((id) => [...worktreesOf(store, id), ...aheadOf(id)]).filter(({ removed }) => !removed);
}
