import { publishes } from "../../core/delivery.ts";
import { marksOf } from "../../core/stack.ts";
import type { Task } from "../../core/task.ts";
import { shortCommit } from "../../core/text.ts";
import { looseRef } from "../../git/delivery.ts";
import type { Git } from "../../git/git.ts";
import { mergeBase } from "../../git/history.ts";
import { joinHeads } from "../../git/join.ts";
import { keep, keptRef, makeCommit, merge } from "../../git/merge.ts";
import { attemptsOf } from "../../store/attempts.ts";
import { deliveryOf } from "../../store/deliveries.ts";
import { currentCommits } from "../../store/landing.ts";
import { bases } from "../../store/plans.ts";
import type { Store } from "../../store/store.ts";
import { parentsOf } from "../../store/tasks.ts";
import { worktreeOf } from "../../store/worktrees.ts";
import { effect } from "../../system/effect.ts";
import { type Controller, fetchBaseTip, type Site } from "../controller.ts";
import { collectRef } from "../launching.ts";
import { type Footing, type Move, workOf } from "./move.ts";

/** A commit that a person has put the task's branch at, and the one that they found it at. */
interface Found {
  place: "copied" | "collected";
  tip: string;
  fork: string;
}

/** Where Towline may have left the task's branch. A crash can come between moving it and noting that. */
export function ownCommits(store: Store, task: Task): string[] {
  return [...attemptsOf(store, task.id).map(({ head }) => head), task.copied, task.head].flatMap(
    (commit) => commit ?? [],
  );
}

/** Takes in what a person has committed to the task's branch, in the user's repository or in the task's worktree. */
export async function findOwnCommits(controller: Controller, site: Site, task: Task): Promise<Move | undefined> {
  const { head, parent } = task;
  if (!head || !parent) return undefined;
  const found = (await inRepository(site, task)) ?? (await inWorktree(controller, task));
  if (!found) return undefined;
  const { mirror } = site;
  const { place, tip, fork } = found;
  const baseTip = (await fetchBaseTip(controller, site))?.commit ?? site.base.commit;
  const isRewound = (await mirror.isAncestor(tip, fork)) && !(await mirror.isAncestor(tip, parent));
  if (!isRewound && (ownCommits(controller.store, task).includes(tip) || (await mirror.isAncestor(tip, head))))
    return undefined;
  if ((await mirror.isAncestor(tip, baseTip)) && !(await isReworked(mirror, parent, head, tip))) return undefined;
  const move = await takeIn(controller, site, task, { head, tip, fork, baseTip });
  const text = `its branch was put at ${shortCommit(tip)} by hand, which is taken in`;
  return "footing" in move ? { footing: { ...move.footing, [place]: tip, text } } : move;
}

/** Takes in the commits on the task's pull request, which the user has named or adopted. */
export async function findForgeCommits(controller: Controller, site: Site, task: Task): Promise<Move | undefined> {
  const { store } = controller;
  const { mirror, base } = site;
  const delivery = publishes(base) ? deliveryOf(store, task) : undefined;
  if (!delivery?.taking || delivery.task !== task.id) return undefined;
  const { tip } = delivery.taking;
  const { head } = task;
  const isRewound = head === delivery.taking.fork && head !== tip;
  if (head && !isRewound && (await mirror.isAncestor(tip, head))) return undefined;
  const baseTip = (await fetchBaseTip(controller, site))?.commit ?? base.commit;
  const below = parentsOf(store, task.id).flatMap((parent) => parent.head ?? []);
  const fork = head
    ? (delivery.taking.fork ?? (await mergeBase(mirror, tip, head)))
    : await mirror.ask(["merge-base", tip, baseTip, ...below]);
  if (!fork) throw new Error(`pull request #${delivery.number} has nothing in common with ${base.name}`);
  const text = `it takes in ${shortCommit(tip)} from pull request #${delivery.number}`;
  // It has no parent yet, and is given its proper one by a restack.
  if (!head) return { footing: { parent: fork, builtOn: {}, work: await workOf(mirror, fork, tip), text } };
  const move = await takeIn(controller, site, task, { head, tip, fork, baseTip });
  return "footing" in move ? { footing: { ...move.footing, text } } : move;
}

async function takeIn(
  controller: Controller,
  site: Site,
  task: Task,
  { head, tip, fork, baseTip }: Record<"head" | "tip" | "fork" | "baseTip", string>,
): Promise<Move> {
  const { mirror } = site;
  let merged = tip;
  if (head !== fork && !(await mirror.isAncestor(head, tip))) {
    const sides = { base: fork, ours: head, theirs: tip };
    const { tree, conflicts: files } = await merge(mirror, sides);
    if (files.length > 0) return { conflict: { kind: "branch", ...sides, files, tasks: [] } };
    merged = await keep(mirror, await makeCommit(mirror, tree, [head, tip], `Merge the commits on ${task.branch}`));
  }
  const floor = (await mirror.isAncestor(tip, baseTip)) ? undefined : await mergeBase(mirror, merged, baseTip);
  const footing = await footingOf(controller, site, task, merged, floor);
  if (floor && !(await mirror.isAncestor(floor, site.base.commit)))
    bases.update(controller.store, task.base, { commit: baseTip });
  return { footing };
}

async function inRepository({ repository, mirror }: Site, task: Task): Promise<Found | undefined> {
  const branch = task.branch;
  if (task.copied === null) return undefined;
  const tip = looseRef(repository.cwd, branch) ?? (await repository.commitOf(`refs/heads/${branch}`));
  if (!tip || tip === task.copied || tip === task.head) return undefined;
  await effect("restack.adopt", () => mirror.fetch(repository.cwd, [`+${tip}:${keptRef(tip)}`]));
  return { place: "copied", tip, fork: task.copied };
}

async function inWorktree(controller: Controller, task: Task): Promise<Found | undefined> {
  const { store, machines } = controller;
  const worktree = worktreeOf(store, task);
  // A blocked task's worktree is the user's to work in, until `task reconcile`. One that is owed a move is not at rest.
  if (!worktree?.at || worktree.removed || worktree.owed || task.block) return undefined;
  const seen = machines.get(worktree.machine).peek(worktree, task.branch);
  if (!seen || seen === worktree.at || ownCommits(store, task).includes(seen)) return undefined;
  const tip = await collectRef(controller, worktree, `refs/heads/${task.branch}`, keptRef(seen));
  return tip ? { place: "collected", tip, fork: worktree.at } : undefined;
}

/** Whether a branch that is in the base has the task's commits, amended, and was not merely reset to it. */
async function isReworked(mirror: Git, parent: string, head: string, tip: string): Promise<boolean> {
  const marksIn = (to: string): Promise<string[]> =>
    mirror.lines(["log", "--no-merges", "--no-show-signature", "--format=%at %ae %s", `${parent}..${to}`, "--"]);
  const [own, found] = await Promise.all([marksIn(head), marksIn(tip)]);
  return own.length > 0 && own.every((mark) => found.includes(mark));
}

/** A person may have merged the base or a new parent, or rebased onto one. What is theirs begins after those. */
async function footingOf(
  { store }: Controller,
  { mirror, base }: Site,
  task: Task,
  head: string,
  floor: string | undefined,
): Promise<Pick<Footing, "parent" | "builtOn" | "work">> {
  const old = task.parent !== null && (await mirror.isAncestor(task.parent, head)) ? task.parent : undefined;
  const builtOn = old ? { ...task.builtOn } : {};
  const held = [old, floor].flatMap((commit) => commit ?? []);
  for (const [id, mark] of Object.entries(marksOf(parentsOf(store, task.id)))) {
    if (!mark || mark === builtOn[id] || !(await mirror.isAncestor(mark, head))) continue;
    builtOn[id] = mark;
    held.push(mark);
  }
  const [fallback = await mergeBase(mirror, head, task.parent ?? base.commit)] = held;
  if (!fallback) throw new Error(`${task.branch} has nothing in common with ${base.name}; rename it, and retry`);
  const message = `Join what ${task.branch} is built on`;
  const joined = await joinHeads(mirror, { heads: [fallback, ...held], message, current: currentCommits(store, base) });
  if ("conflict" in joined)
    return { parent: fallback, builtOn: old ? task.builtOn : {}, work: await workOf(mirror, fallback, head) };
  const parent = joined.commit;
  const onParent = (await mirror.isAncestor(parent, head))
    ? head
    : await keep(mirror, await makeCommit(mirror, head, [head, parent], `Merge the parent of ${task.branch}`));
  return { parent, builtOn, work: await workOf(mirror, parent, onParent) };
}
