import { afterCollection, blocked, type Collected } from "../core/decide.ts";
import { describeFailure } from "../core/explain.ts";
import type { Launch } from "../core/launch.ts";
import { afterParking } from "../core/parking.ts";
import { branchOf, type Cause, type Failure, type Task, type TaskChange } from "../core/task.ts";
import { plural, shortCommit } from "../core/text.ts";
import { changesBetween, conflictMarkers } from "../git/history.ts";
import { attempts } from "../store/attempts.ts";
import { openQuestionOf } from "../store/questions.ts";
import { moveTask } from "../store/tasks.ts";
import { worktrees } from "../store/worktrees.ts";
import { type Controller, siteOf } from "./controller.ts";
import { closeLaunch, taskOf } from "./launching.ts";
import { afterUncommittedTurn } from "./unfinished.ts";

/** Acts on an attempt's launch that has ended, however it did. */
export async function concludeAttempt(controller: Controller, launch: Launch): Promise<void> {
  const { store } = controller;
  const before = taskOf(store, launch);
  const collected = before && (await collect(controller, before, launch));
  closeLaunch(store, launch, (task) => {
    const attempt = attempts.get(store, launch.attempt);
    if (!collected || !attempt.turn) return afterUncommittedTurn(store, task, attempt, launch);
    if ("kind" in collected) {
      attempts.update(store, attempt.id, { endedAt: store.now() });
      return void moveTask(store, task, blocked(task, collected));
    }
    attempts.update(store, attempt.id, { head: collected.head, endedAt: store.now() });
    const change = afterCollection(task, attempt.turn, collected);
    const { head, changes } = collected;
    const { parked } = launch.progress;
    const conflicts = change.status === "verifying" ? [] : task.conflicts;
    if (parked)
      return void moveTask(store, task, { head, changes, retries: null, ...afterParking(task, parked, undefined) });
    // A task with an open question is not done. It is blocked as it would start, unless the answer has come by then.
    if (openQuestionOf(store, task.id)) return void moveTask(store, task, { ...change, conflicts, status: "working" });
    const same = head === task.head ? ", none of them by this attempt" : "";
    const text =
      change.status === "verifying"
        ? `${shortCommit(head)}, ${plural(changes.total, "file")} changed${same}`
        : repairNote(task, change);
    moveTask(store, task, { ...change, conflicts }, text);
  });
}

export function repairNote(task: Task, { status, next, repairsUsed }: TaskChange): string | undefined {
  if (status !== "ready" || !next?.failure) return undefined;
  return `${describeFailure(next.failure)}; repair ${repairsUsed} of ${task.spec.settings.repairs} is next`;
}

/** Brings the commit that the journal names into the mirror. Git must agree with the journal. */
async function collect(controller: Controller, task: Task, launch: Launch): Promise<Collected | Cause | undefined> {
  const { store, machine } = controller;
  const { committed } = launch.progress;
  if (!committed || !task.parent) return undefined;
  const { mirror } = siteOf(controller, task.base);
  const worktree = worktrees.get(store, launch.worktree);
  const ref = `refs/towline/attempts/${task.id}/${task.attempts}`;
  const head = await machine.collect(worktree, `refs/heads/${branchOf(task)}`, mirror, ref);
  if (head !== committed.head) {
    const found = head ? `is at ${shortCommit(head)}` : "is gone";
    const message = `the attempt ended at ${shortCommit(committed.head)}, but its branch in ${worktree.path} ${found}; a retry goes on from what is there`;
    return { kind: "disagreement", message };
  }
  const markers = task.conflicts.length > 0 ? await conflictMarkers(mirror, head, task.conflicts) : undefined;
  const unresolved: Failure | null = markers
    ? {
        kind: "commit",
        command: "git grep",
        problem: "finds conflict markers",
        excerpt: markers.slice(0, 4000),
        log: null,
      }
    : null;
  return { head, changes: await changesBetween(mirror, task.parent, head), failure: committed.failure ?? unresolved };
}
