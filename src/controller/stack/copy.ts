import type { Cause } from "../../core/cause.ts";
import { commitsOf } from "../../core/stack.ts";
import type { Task } from "../../core/task.ts";
import { shortCommit } from "../../core/text.ts";
import type { BranchClash, BranchCopy } from "../../git/delivery.ts";
import { branchesBeside, copyBranch } from "../../git/delivery.ts";
import { deliveredOn } from "../../store/combinations.ts";
import { recordEvent } from "../../store/events.ts";
import { tasks } from "../../store/tasks.ts";
import { effect } from "../../system/effect.ts";
import type { Controller, Site } from "../controller.ts";
import { ownCommits } from "./adopt.ts";

export function branchTaken({ project }: Site, { branch, moved, commit }: BranchClash): Cause {
  const spareName = `${branch.replaceAll("/", "-")}-${shortCommit(commit)}`;
  return { kind: "branch-taken", branch, repository: project.root, moved, spareName };
}

/** Puts the task's branch into the user's repository. */
export function copyToUser(
  { store, maintenance }: Controller,
  { project, repository, mirror }: Site,
  task: Task,
): Promise<BranchCopy> {
  return maintenance.run(project, () =>
    effect("deliver.branch", () =>
      copyBranch(repository, mirror, task.branch, commitsOf(task).head, ownCommits(store, task)),
    ),
  );
}

/** Reads a base's delivered branches back. One that was checked out at the time, or has been deleted, is put right. */
export async function catchUpBranches(controller: Controller, site: Site): Promise<void> {
  const { store } = controller;
  const { plan } = site.base;
  const delivered = deliveredOn(store, site.base);
  const found =
    delivered.length > 0
      ? await branchesBeside(
          site.repository,
          delivered.map(({ branch }) => branch),
        )
      : undefined;
  for (const task of delivered) {
    const { id, head } = task;
    const at = found?.get(task.branch);
    if (!head || (at === head && task.copied === head)) continue;
    const { outcome } = await copyToUser(controller, site, task);
    if (outcome === "copied") tasks.update(store, id, { copied: head });
    if (outcome === "copied" && !at)
      recordEvent(store, { plan, task: id, kind: "note", text: `${task.branch} was missing, and is back` });
    if (outcome !== "clash") continue;
    const text = `${task.branch} is not at the delivered commit, ${shortCommit(head)}; to get that, rename the branch and start the plan`;
    recordEvent(store, { plan, task: id, kind: "warning", text });
  }
}
