import { type Attempt, failureOf, type TurnEnd } from "../core/attempt.ts";
import { afterCollection, afterInterruption, blocked, type Collected } from "../core/decide.ts";
import { describeFailure } from "../core/explain.ts";
import type { Launch } from "../core/launch.ts";
import { isHalted } from "../core/plan.ts";
import { branchOf, type Cause, type Failure, type Task, type TaskChange } from "../core/task.ts";
import { oneLine, plural, shortCommit } from "../core/text.ts";
import { changesBetween, conflictMarkers } from "../git/history.ts";
import { attempts, withdrawAttempt } from "../store/attempts.ts";
import { plans } from "../store/plans.ts";
import type { Store } from "../store/store.ts";
import { moveTask } from "../store/tasks.ts";
import { worktrees } from "../store/worktrees.ts";
import { type Controller, siteOf } from "./controller.ts";
import { closeLaunch, taskOf } from "./launching.ts";

/** Acts on an attempt's launch that has ended, however it did. */
export async function concludeAttempt(controller: Controller, launch: Launch): Promise<void> {
  const { store } = controller;
  const before = taskOf(store, launch);
  const collected = before && (await collect(controller, before, launch));
  closeLaunch(store, launch, (task) => {
    const attempt = attempts.get(store, launch.attempt);
    if (!collected || !attempt.turn) return afterNoCommit(store, task, attempt, launch);
    if ("kind" in collected) {
      attempts.update(store, attempt.id, { endedAt: store.now() });
      return void moveTask(store, task, blocked(task, collected));
    }
    attempts.update(store, attempt.id, { head: collected.head, endedAt: store.now() });
    const change = afterCollection(task, attempt.turn, collected);
    const text =
      change.status === "verifying"
        ? `${shortCommit(collected.head)}, ${plural(collected.changes.total, "file")} changed${collected.head === task.head ? ", none of them by this attempt" : ""}`
        : repairNote(task, change);
    moveTask(store, task, { ...change, conflicts: change.status === "verifying" ? [] : task.conflicts }, text);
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

function afterNoCommit(store: Store, task: Task, attempt: Attempt, { progress }: Launch): void {
  const turn: TurnEnd | null =
    attempt.turn ?? (progress.turnStarted ? { outcome: "interrupted", message: "Its host failed." } : null);
  const setupFailure = !turn && progress.ended === "done" ? progress.jobs.map(failureOf).find(Boolean) : undefined;
  const cause: Cause | undefined = progress.obstacle ?? (setupFailure && { kind: "setup", failure: setupFailure });
  const cutShort = turn?.outcome === "interrupted" ? turn.message : undefined;

  // A turn that ended stays open, to be committed by the next host, unless its worktree is no more.
  if (!turn) withdrawAttempt(store, attempt);
  else if (cutShort || cause?.kind === "disagreement" || cause?.kind === "folder-taken") {
    attempts.update(store, attempt.id, { turn, endedAt: store.now() });
  }
  const next = cutShort ? { ...task.next, interrupted: cutShort } : task.next;
  const why = oneLine(cutShort ?? (progress.ended === "lost" ? "Its host died." : "It was stopped."), 300);
  const change = cause ? blocked(task, cause) : afterInterruption(task, why, isHalted(plans.get(store, task.plan)));
  moveTask(store, task, { ...change, next }, change.block ? undefined : `interrupted, with its work kept: ${why}`);
}
