import { blocked } from "../core/decide.ts";
import { branchOf, type Cause, type Task } from "../core/task.ts";
import { shortCommit } from "../core/text.ts";
import { type BranchCopy, branchesUnder, type Clash, copyBranch } from "../git/delivery.ts";
import { diffHash, holdsWork } from "../git/history.ts";
import { attemptsOf, currentEvidence, recordEvidence } from "../store/attempts.ts";
import { recordEvent } from "../store/events.ts";
import type { Store } from "../store/store.ts";
import { moveTask, tasks, tasksWithStatus } from "../store/tasks.ts";
import { type Controller, type Site, siteOf } from "./controller.ts";
import { unchanged } from "./launching.ts";

/** Where Towline may have left the task's branch. A crash can come between moving it and noting that. */
export function ownCommits(store: Store, task: Task): string[] {
  return attemptsOf(store, task.id).flatMap(({ head }) => head ?? []);
}

export function branchTaken({ project }: Site, { branch, moved, commit }: Clash): Cause {
  const spareName = `${branch.replaceAll("/", "-")}-${shortCommit(commit)}`;
  return { kind: "branch-taken", branch, repository: project.root, moved, spareName };
}

function copy({ store }: Controller, { repository, mirror }: Site, task: Task): Promise<BranchCopy> {
  if (!task.head) throw new Error("it has no commit to deliver");
  return copyBranch(repository, mirror, branchOf(task), task.head, ownCommits(store, task));
}

/** Hands over a task that has passed its checks, was accepted, or has no checks. */
export async function deliver(controller: Controller, task: Task): Promise<void> {
  const { store } = controller;
  const site = siteOf(controller, task.base);
  const evidence = currentEvidence(store, task);
  const [result, hash] = await Promise.all([
    copy(controller, site, task),
    evidence ? null : diffHash(site.mirror, task.parent ?? "", task.head ?? ""),
  ]);
  store.write(() => {
    if (result.outcome === "copied") tasks.update(store, task.id, { copied: task.head });
    const now = unchanged(store, task);
    if (!now) return;
    if (result.outcome === "clash") return void moveTask(store, now, blocked(now, branchTaken(site, result.clash)));
    if (!evidence) recordEvidence(store, now, { verdict: "unchecked", jobs: [], diffHash: hash, acceptance: null });
    const where =
      result.outcome === "copied" ? `on ${branchOf(now)}` : `but ${branchOf(now)} is checked out, and was not moved`;
    moveTask(store, now, { status: "delivered", interruptions: 0 }, `${evidence?.verdict ?? "unchecked"}, ${where}`);
  });
}

/** Reads a base's delivered branches back. One that was checked out at the time, or has been deleted, is put right. */
export async function catchUpBranches(controller: Controller, site: Site): Promise<void> {
  const { store } = controller;
  const { plan, id: base, commit } = site.base;
  const delivered = tasksWithStatus(store, plan, "delivered").filter((task) => task.base === base);
  const found = delivered.length > 0 ? await branchesUnder(site.repository, branchOf({ id: plan })) : undefined;
  for (const task of delivered) {
    const { id, head } = task;
    const at = found?.get(branchOf(task));
    if (!head || (at === head && task.copied === head)) continue;
    // A branch that was merged and then deleted has served its purpose.
    if (!at && task.copied === head && (await holdsWork(site.mirror, commit, head))) continue;
    const { outcome } = await copy(controller, site, task);
    if (outcome === "copied") tasks.update(store, id, { copied: head });
    if (outcome === "copied" && !at)
      recordEvent(store, { plan, task: id, kind: "note", text: `${branchOf(task)} was missing, and is back` });
    if (outcome !== "clash") continue;
    const text = `${branchOf(task)} is not at the delivered commit, ${shortCommit(head)}; to get that, rename the branch and start the plan`;
    recordEvent(store, { plan, task: id, kind: "warning", text });
  }
}
