import { blocked, unslotted } from "../core/decide.ts";
import { isDueReplicas } from "../core/replica.ts";
import { marksOf, mayMove, startOf } from "../core/stack.ts";
import type { Task } from "../core/task.ts";
import { findClash } from "../git/delivery.ts";
import { awaitsAhead, worktreeAheadOf } from "../store/ahead.ts";
import { openAttempt } from "../store/attempts.ts";
import { hasUnmetNeed } from "../store/edges.ts";
import { bases, plans } from "../store/plans.ts";
import type { Store } from "../store/store.ts";
import { parentsOf } from "../store/tasks.ts";
import { moveTask } from "../store/transitions.ts";
import { oweWorktree, worktreeOf } from "../store/worktrees.ts";
import { dropUnsuited } from "./ahead.ts";
import { attemptOf } from "./attempt.ts";
import { type Controller, type Site, siteOf } from "./controller.ts";
import { mayStillStart } from "./forge/before-attempt.ts";
import { launchHost, unchanged } from "./launching.ts";
import { beginReplicas } from "./replicas/begin.ts";
import { rulesOf } from "./rules.ts";
import { findOwnCommits, ownCommits } from "./stack/adopt.ts";
import { branchTaken } from "./stack/copy.ts";
import { findFooting, lacksFooting, moveIfStill } from "./stack/footing.ts";
import type { Move } from "./stack/move.ts";
import { spotOn } from "./worktrees.ts";

/** Starts the next attempt of a task that has been given a slot, or does what must come first. */
export async function dispatch(controller: Controller, task: Task, machine: string): Promise<void> {
  const { store } = controller;
  const isOnForge =
    bases.get(store, task.base).forge !== null &&
    task.replicaOf === null &&
    !openAttempt(store, task.id) &&
    !mustWait(store, task);
  if (isOnForge && !(await mayStillStart(controller, task))) return;
  const site = siteOf(controller, task.base);
  const marks = marksOf(parentsOf(store, task.id));
  const [move, rules, spot] = await Promise.all([
    findMove(controller, site, task),
    rulesOf(site),
    spotOn(controller, machine, task.spec.settings),
  ]);
  await launchHost(controller, () => {
    const now = unchanged(store, task);
    if (!now) return undefined;
    // The user may have stopped the plan, or held the task, in the meantime.
    const goesOn = plans.get(store, now.plan).status === "active" && !now.held;
    if (!goesOn || mustWait(store, now)) return void moveTask(store, now, unslotted(now));
    const after = move ? moveIfStill(store, now, marks, move) : now;
    if (after?.status !== "working" || (!openAttempt(store, task.id) && lacksFooting(store, after))) return undefined;
    if (isDueReplicas(task) && !openAttempt(store, task.id)) {
      // With a conflict to resolve first, it comes back here once its own agent has been admitted.
      return isDueReplicas(after) ? void beginReplicas(store, after) : undefined;
    }
    dropUnsuited(controller, after.plan);
    return isWorktreeReady(store, after) ? attemptOf(controller, after, rules, spot) : undefined;
  });
}

/** A turn that has ended is collected whatever has become of the task's parents. */
function mustWait(store: Store, { id }: Task): boolean {
  return hasUnmetNeed(store, id) && !openAttempt(store, id);
}

async function findMove(controller: Controller, site: Site, task: Task): Promise<Move | undefined> {
  const { store } = controller;
  if (task.replicaOf || mustWait(store, task) || openAttempt(store, task.id)) return undefined;
  const clash = task.head === null && (await findClash(site.repository, task.branch, ownCommits(store, task)));
  if (clash) return { cause: branchTaken(site, clash) };
  if (lacksFooting(store, task)) return findFooting(controller, site, task);
  return task.copied !== null && mayMove(task) ? findOwnCommits(controller, site, task) : undefined;
}

/** A worktree that its branch has moved away from is first saved and brought up to date. */
function isWorktreeReady(store: Store, task: Task): boolean {
  const worktree = worktreeOf(store, task);
  if (!worktree) return isFolderFree(store, task);
  if (!worktree.at || worktree.removed || worktree.at === startOf(task)) return true;
  if (worktree.owed === "update" && worktree.warning !== null) {
    const message = `its branch has moved, and ${worktree.path} could not follow: ${worktree.warning}`;
    moveTask(store, task, blocked(task, { kind: "error", message }));
  } else oweWorktree(store, task, "update");
  return false;
}

function isFolderFree(store: Store, task: Task): boolean {
  const { path, warning } = worktreeAheadOf(store, task) ?? {};
  if (!warning) return !awaitsAhead(store, task);
  const message = `${path} was made ahead for it, and could not be cleared: ${warning}`;
  moveTask(store, task, blocked(task, { kind: "error", message }));
  return false;
}
