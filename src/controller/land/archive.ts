import { type ArchiveObstacle, describeObstacles, modeFor, obstaclesOf } from "../../core/archive.ts";
import { isAwaitingRelease } from "../../core/launch.ts";
import type { Request } from "../../core/request.ts";
import { describePath, isHere } from "../../core/whereabouts.ts";
import { archiveFactsOf, archiveTask, worktreesLeft } from "../../store/archive.ts";
import { plans } from "../../store/plans.ts";
import { grantRequest, refuseRequest, requests } from "../../store/requests.ts";
import { closeSeatOf } from "../../store/seats.ts";
import type { Store } from "../../store/store.ts";
import { tasks } from "../../store/tasks.ts";
import { oweWorktree, worktrees } from "../../store/worktrees.ts";
import type { Controller } from "../controller.ts";
import { lendEnvironment } from "../seat/wake.ts";

type ArchiveRequest = Request<"archive">;

export function isArchivingDue(store: Store, { wish, progress }: ArchiveRequest): boolean {
  return !progress.cleaning || !worktreesLeft(store, wish.tasks).some(isAwaitingRelease);
}

/**
 * First has the worktrees removed. When it is called again it records the tasks as archived, unless one was kept. By
 * force, the record comes first, and stands whatever is kept.
 */
export function archive(controller: Controller, request: ArchiveRequest): void {
  const { store } = controller;
  const { tasks: ids, mode, wholePlan } = request.wish;
  store.write(() => {
    const open = ids.map((id) => tasks.get(store, id)).filter(({ status }) => status !== "archived");
    const obstacles = open.flatMap((task) => obstaclesOf(archiveFactsOf(store, task), modeFor(task, mode, wholePlan)));
    const { cleaning } = request.progress;
    if (cleaning && mode !== "forced") obstacles.push(...keptWorktrees(store, request));
    if (obstacles.length > 0)
      return refuseRequest(
        store,
        request,
        `Nothing was archived:\n${describeObstacles(obstacles)}`,
        obstacles[0]?.fix ?? null,
      );

    // What a replica has left unfinished is nobody's to go on with. It is saved, and is then no obstacle.
    if (!cleaning) for (const task of open) oweWorktree(store, task, task.fate ? "remove" : "tidy");
    for (const { id, pool } of cleaning ? [] : worktreesLeft(store, ids))
      if (pool !== null) worktrees.update(store, id, { owed: "remove", warning: null });
    if (cleaning || mode === "forced")
      for (const task of open) archiveTask(store, tasks.get(store, task.id), modeFor(task, mode, wholePlan));
    if (!cleaning) return requests.update(store, request.id, { progress: { cleaning: true } });
    if (wholePlan) plans.update(store, request.plan, { status: "archived", stop: null });
    const seat = wholePlan ? closeSeatOf(store, request.plan) : undefined;
    if (seat) lendEnvironment(controller, request.plan, seat);
    grantRequest(store, request);
  });
}

function keptWorktrees(store: Store, { wish, key }: ArchiveRequest): ArchiveObstacle[] {
  const open = wish.tasks.filter((id) => tasks.get(store, id).status !== "archived");
  return worktreesLeft(store, open).flatMap((worktree) => {
    const { task, warning } = worktree;
    if (!task || !warning) return [];
    const text = `has a worktree that had to be kept, ${describePath(worktree)}: ${warning}`;
    // A dry run looks neither into a joined machine's worktree, nor into one that was made ahead.
    return isHere(worktree) && worktree.pool === null
      ? { task, kind: "dirt", text, fix: `${key} --dry-run` }
      : { task, kind: "dirt", text: `${text}; see to that there, or use --force, which leaves it`, fix: key };
  });
}
