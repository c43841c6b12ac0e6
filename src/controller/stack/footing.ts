import { isDeepStrictEqual } from "node:util";
import type { Base } from "../../core/plan.ts";
import { isReplicating } from "../../core/replica.ts";
import { type Marks, marksOf, mayMove, outdatedAmong } from "../../core/stack.ts";
import { commitMessageOf, type Task } from "../../core/task.ts";
import { listOf, shortCommit } from "../../core/text.ts";
import { mergeBase } from "../../git/history.ts";
import { carryJoin, independentHeads, type Joined, joinHeads, keepJoin } from "../../git/join.ts";
import { type Restack, restack } from "../../git/restack.ts";
import { touchedBy } from "../../store/collisions.ts";
import { hasUnmetNeed } from "../../store/edges.ts";
import { currentCommits } from "../../store/landing.ts";
import type { Store } from "../../store/store.ts";
import { parentsOf, tasksWithStatus } from "../../store/tasks.ts";
import { effect } from "../../system/effect.ts";
import { type Controller, type Site, siteOf } from "../controller.ts";
import { unchanged } from "../launching.ts";
import { findOwnCommits } from "./adopt.ts";
import { applyMove, type Move, takeFooting, workOf } from "./move.ts";

/** Whether the task must be given a parent, or another, before it goes on. */
export function lacksFooting(store: Store, task: Task): boolean {
  // Replicas are compared on one parent. What comes of them is restacked.
  if (task.replicaOf || isReplicating(task)) return false;
  if (task.conflict || (task.parent !== null && !mayMove(task))) return false;
  return (
    task.parent === null || task.next.restack !== undefined || outdatedAmong(task, parentsOf(store, task.id)).length > 0
  );
}

/** Works out the parent that the task should have now, and what becomes of its commits on that. */
export async function findFooting(controller: Controller, site: Site, task: Task): Promise<Move> {
  const { mirror } = site;
  const { head, parent: from } = task;
  const adoption = await findOwnCommits(controller, site, task);
  if (adoption) return adoption;

  const parents = parentsOf(controller.store, task.id);
  const builtOn = marksOf(parents);
  const outdated = outdatedAmong(task, parents);
  const joined = await findParent(controller, site, task, parents);
  const isManual = head !== null && task.spec.settings.restack === "manual" && !task.next.restack;
  const held: Move = { cause: { kind: "outdated", parents: outdated.map(({ id }) => id) } };
  if ("conflict" in joined) {
    const tasks = parents.map(({ id }) => id);
    return isManual ? held : { conflict: { kind: "join", ...joined.conflict, tasks } };
  }
  const { commit: parent } = joined;
  if (head === null || from === null) return { footing: { parent, builtOn, work: null } };

  const onto = listOf(namesOf(parents, site.base)) || site.base.name;
  const request: Restack = {
    head,
    from,
    onto: parent,
    mode: task.spec.settings.restack === "rebase" ? "rebase" : "merge",
    message: `Merge ${onto} into ${task.branch}`,
    title: commitMessageOf(task, "work"),
  };
  const result = await effect("restack.branch", () => restack(mirror, request));
  if ("conflict" in result) {
    const tasks = (outdated.length > 0 ? outdated : landedOn(controller.store, task, result.conflict.files)).map(
      ({ id }) => id,
    );
    return isManual ? held : { conflict: { kind: "restack", ...result.conflict, builtOn, tasks } };
  }
  if (isManual && result.head !== head) return held;
  const text = result.head === head ? undefined : `restacked onto ${onto}, as ${shortCommit(result.head)}`;
  return { footing: { parent, builtOn, work: await workOf(mirror, parent, result.head), text } };
}

/** A parent that has landed goes by the base's name. */
function namesOf(parents: readonly Task[], base: Base): string[] {
  return [...new Set(parents.map(({ landed, shortId }) => (landed ? base.name : shortId)))];
}

/** The tasks of its plan that a conflict with the base is likely to come from. */
function landedOn(store: Store, { plan }: Task, files: readonly string[]): Task[] {
  return tasksWithStatus(store, plan, "landed").filter(({ id }) => touchedBy(store, id, files).length > 0);
}

async function findParent({ store }: Controller, { mirror, base }: Site, task: Task, parents: Task[]): Promise<Joined> {
  const outdated = outdatedAmong(task, parents);
  const needsBase = parents.length === 0 || task.next.restack === "base" || outdated.some(({ landed }) => landed);
  // A merge keeps the old parent in the history, so the new one must not lack any of the base that the old one had.
  const floor = needsBase ? base.commit : task.parent && (await mergeBase(mirror, task.parent, base.commit));
  const heads = [floor || [], parents.flatMap(({ landed, head }) => (landed ? [] : (head ?? [])))].flat();
  const message = `Join ${listOf(namesOf(parents, base), 20)}`;
  const joined = await joinHeads(mirror, { heads, message, current: currentCommits(store, base) });
  if ("commit" in joined || task.parent === null || task.next.restack === "base") return joined;

  const moves = outdated.map(({ id, landed, head }) => ({
    from: task.builtOn[id] ?? "",
    to: landed ? base.commit : (head ?? ""),
  }));
  const tree = moves.every(({ from }) => from) ? await carryJoin(mirror, task.parent, moves) : undefined;
  return tree ? { commit: await keepJoin(mirror, await independentHeads(mirror, heads), tree, message) } : joined;
}

/** Makes a move that was worked out for `seen`, unless the task or its parents have changed since. */
export function moveIfStill(store: Store, seen: Task, marks: Marks, move: Move): Task | undefined {
  const task = unchanged(store, seen);
  if (!task || !isDeepStrictEqual(marks, marksOf(parentsOf(store, task.id)))) return undefined;
  const isRestacked = "footing" in move && !move.footing.copied && !move.footing.collected;
  if (!isRestacked || !task.next.restack) return applyMove(store, task, move);
  return takeFooting(store, task, move.footing, { status: task.status, next: { ...task.next, restack: undefined } });
}

export async function refoot(controller: Controller, task: Task): Promise<void> {
  const { store } = controller;
  const marks = marksOf(parentsOf(store, task.id));
  const move = await findFooting(controller, siteOf(controller, task.base), task);
  store.write(() => moveIfStill(store, task, marks, move));
}

/** The task as it is now, if it still stands as it was read, on parents that are delivered. */
export function stillDue(store: Store, task: Task): Task | undefined {
  const now = unchanged(store, task);
  return now?.head === task.head && !hasUnmetNeed(store, now.id) && !lacksFooting(store, now) ? now : undefined;
}
