import { afterFailure, blocked } from "../../core/decide.ts";
import { isInherited } from "../../core/diagnosis.ts";
import { isSameFinding, type JobResult, objectionTo, passingVerdict } from "../../core/evidence.ts";
import { reviewerOf } from "../../core/reviewer.ts";
import type { Task } from "../../core/task.ts";
import { oneLine, shortCommit } from "../../core/text.ts";
import { recordEvent } from "../../store/events.ts";
import { acceptedFindings, currentEvidence, recordEvidence, standingReview } from "../../store/evidence.ts";
import { bases } from "../../store/plans.ts";
import type { Store } from "../../store/store.ts";
import { countTasks, parentsOf } from "../../store/tasks.ts";
import { moveTask } from "../../store/transitions.ts";
import { worktreeOf, worktrees } from "../../store/worktrees.ts";
import { repairNote } from "../collect.ts";
import type { Controller } from "../controller.ts";
import { unchanged } from "../launching.ts";
import { takeFooting } from "../stack/move.ts";
import { findingsOn, takeInspection, withoutOldSecret } from "./inspect.ts";

/** Records the evidence of the checks and the guards, and acts on it. `alongside` runs in the same transaction. */
export async function judge(
  controller: Controller,
  seen: Task,
  jobs: JobResult[],
  alongside = (): void => {},
): Promise<void> {
  const { store } = controller;
  const inspection = await takeInspection(controller, seen);
  const found = await findingsOn(seen, inspection, jobs);
  const folded = await withoutOldSecret(controller, seen, found);
  store.write(() => {
    alongside();
    const task = unchanged(store, seen);
    if (!task) return;
    if (folded) {
      // The old commits stay in the mirror. A save would carry their secret into the user's repository.
      const worktree = worktreeOf(store, task);
      if (worktree) worktrees.update(store, worktree.id, { saved: task.head });
      return void takeFooting(store, task, folded);
    }
    if (!inspection.isOnParent) {
      const message = `its parent is not an ancestor of its head, ${shortCommit(task.head ?? "")}; start it over with --fresh`;
      return void moveTask(store, task, blocked(task, { kind: "error", message }));
    }
    const accepted = acceptedFindings(store, task);
    const guards = found.map((finding) =>
      accepted.some((other) => isSameFinding(finding, other)) ? { ...finding, accepted: true } : finding,
    );
    const review = standingReview(store, task);
    const objection = objectionTo({ jobs, guards, review }, (job) =>
      isInherited(task, job, countTasks(store, task.plan)),
    );
    const verdict = objection ? "failed" : reviewerOf(task) && !review ? "pending" : passingVerdict(jobs);
    recordEvidence(store, task, { verdict, jobs, guards, review, diffHash: inspection.diffHash, acceptance: null });
    for (const { command, flaky } of jobs.filter((job) => job.flaky && !job.reused)) {
      const text = `\`${oneLine(command, 80)}\` is flaky: it failed, and passed when it was run again. See ${flaky}`;
      recordEvent(store, { plan: task.plan, task: task.id, kind: "warning", text });
    }
    if (!objection) return;
    const { failure, inherited } = objection;
    // A worker that has left a rejected commit as it is disagrees with its reviewer, and another turn will
    // not settle that.
    const change = inherited
      ? blocked(task, { kind: "inherited", failure, owners: ownersOf(store, task, failure.command) })
      : afterFailure(task, failure, { mayRepair: failure.kind !== "review" });
    moveTask(store, task, change, repairNote(task, change));
  });
}

/** Whose a check is that fails on the task's parent. A parent that was accepted may have inherited it in turn. */
function ownersOf(store: Store, task: Task, command: string): string[] {
  const owners = parentsOf(store, task.id).flatMap((parent) => {
    if (parent.landed) return [];
    const job = currentEvidence(store, parent)?.jobs.find((each) => each.command === command);
    return job?.onParent?.same ? ownersOf(store, parent, command) : parent.shortId;
  });
  return owners.length > 0 ? [...new Set(owners)] : [bases.get(store, task.base).name];
}
