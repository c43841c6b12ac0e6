import type { TurnEnd } from "../core/attempt.ts";
import { type Cause, describeFailure } from "../core/cause.ts";
import { afterCollection, afterFailure, blocked, type Collected } from "../core/decide.ts";
import type { Launch } from "../core/launch.ts";
import { unlessLost } from "../core/machine.ts";
import { afterParking } from "../core/parking.ts";
import type { Conflict } from "../core/stack.ts";
import type { Task, TaskChange } from "../core/task.ts";
import { plural, shortCommit } from "../core/text.ts";
import { changesBetween } from "../git/history.ts";
import { attempts } from "../store/attempts.ts";
import { noteTouches } from "../store/collisions.ts";
import { openQuestionOf } from "../store/questions.ts";
import type { Store } from "../store/store.ts";
import { moveTask } from "../store/transitions.ts";
import { worktrees } from "../store/worktrees.ts";
import { type Controller, siteOf } from "./controller.ts";
import { closeLaunch, collectRef, taskOf } from "./launching.ts";
import type { Footing } from "./stack/move.ts";
import { footingAfter, leaveConflict } from "./stack/resolve.ts";
import { afterUncommittedTurn } from "./unfinished.ts";

/** What an attempt has left in the mirror. A resolved conflict gives a footing, or null where the task had none. */
type Result = Collected & { paths: string[]; footing?: Footing | null };

/** Acts on an attempt's launch that has ended, however it did. */
export async function concludeAttempt(controller: Controller, launch: Launch): Promise<void> {
  const { store } = controller;
  const before = taskOf(store, launch);
  const result = before && (await collect(controller, before, launch).catch(unlessLost));
  closeLaunch(store, launch, (task) => {
    const attempt = attempts.get(store, launch.attempt);
    if (!result || !attempt.turn) return afterUncommittedTurn(store, task, attempt, launch);
    attempts.update(store, attempt.id, { endedAt: store.now(), head: "kind" in result ? null : result.head });
    if ("kind" in result) moveTask(store, task, blocked(task, result));
    else if (task.conflict) takeResolution(store, task, task.conflict, attempt.turn, launch, result);
    else takeWork(store, task, attempt.turn, launch, result);
  });
}

function takeWork(store: Store, task: Task, turn: TurnEnd, launch: Launch, result: Result): void {
  const { head, changes, paths } = result;
  const { parked } = launch.progress;
  worktrees.update(store, launch.worktree, { at: head });
  noteTouches(store, task, head, paths);
  const change = afterCollection(task, turn, result);
  if (parked)
    return void moveTask(store, task, { head, changes, retries: null, ...afterParking(task, parked, undefined) });
  // A task with an open question is not done. It is blocked as it would start, unless the answer has come by then.
  if (openQuestionOf(store, task.id)) return void moveTask(store, task, { ...change, status: "working" });
  const same = head === task.head ? ", none of them by this attempt" : "";
  const text =
    change.status === "verifying"
      ? `${shortCommit(head)}, ${plural(changes.total, "file")} changed${same}`
      : repairNote(task, change);
  moveTask(store, task, change, text);
}

function takeResolution(
  store: Store,
  task: Task,
  conflict: Conflict,
  turn: TurnEnd,
  launch: Launch,
  result: Result,
): void {
  const { parked } = launch.progress;
  if (parked) return void moveTask(store, task, { retries: null, ...afterParking(task, parked, undefined) });
  const failure = result.failure ?? (turn.outcome === "failed" ? turn.failure : null);
  if (failure) {
    const change = afterFailure(task, failure);
    return void moveTask(store, task, change, repairNote(task, change));
  }
  worktrees.update(store, launch.worktree, { at: result.head });
  leaveConflict(store, task, conflict, result.footing ?? null);
}

export function repairNote(task: Task, { status, next, repairsUsed }: TaskChange): string | undefined {
  if (status !== "ready" || !next?.failure) return undefined;
  return `${describeFailure(next.failure)}; repair ${repairsUsed} of ${task.spec.settings.repairs} is next`;
}

/** Brings the commit that the journal names into the mirror. Git must agree with the journal. */
async function collect(controller: Controller, task: Task, launch: Launch): Promise<Result | Cause | undefined> {
  const { store } = controller;
  const { committed, parked } = launch.progress;
  const parent = task.conflict?.ours ?? task.parent;
  if (!committed || !parent) return undefined;
  const site = siteOf(controller, task.base);
  const { mirror } = site;
  const worktree = worktrees.get(store, launch.worktree);
  const ref = `refs/towline/attempts/${task.id}/${task.attempts}`;
  const head = await collectRef(controller, worktree, `refs/heads/${task.branch}`, ref);
  if (head !== committed.head) {
    const found = head ? `is at ${shortCommit(head)}` : "is gone";
    const message = `the attempt ended at ${shortCommit(committed.head)}, but its branch in ${worktree.path} ${found}; a retry goes on from what is there`;
    return { kind: "disagreement", message };
  }
  const { failure } = committed;
  const hasFinished = !failure && !parked && attempts.get(store, launch.attempt).turn?.outcome === "finished";
  const footing = task.conflict && hasFinished ? await footingAfter(site, task, task.conflict, head) : undefined;
  return { head, failure, footing, ...(await changesBetween(mirror, parent, head)) };
}
