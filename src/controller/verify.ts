import { failureOf, type Job } from "../core/attempt.ts";
import { afterFailure, afterInterruption, blocked } from "../core/decide.ts";
import type { Launch } from "../core/launch.ts";
import { isHalted } from "../core/plan.ts";
import type { Task } from "../core/task.ts";
import { diffHash } from "../git/history.ts";
import type { VerifyWork } from "../host/protocol.ts";
import { currentEvidence, recordEvidence } from "../store/attempts.ts";
import { plans } from "../store/plans.ts";
import type { Store } from "../store/store.ts";
import { moveTask } from "../store/tasks.ts";
import { worktrees } from "../store/worktrees.ts";
import { repairNote } from "./collect.ts";
import { type Controller, siteOf } from "./controller.ts";
import { closeLaunch, launchHost, taskOf, unchanged } from "./launching.ts";
import { checkWorktree, offerPort } from "./worktrees.ts";

function jobsOf({ spec: { contract } }: Task): VerifyWork["jobs"] {
  const checks = contract.checks.map((command) => ({ kind: "check" as const, command }));
  return contract.smoke === null ? checks : [...checks, { kind: "smoke", command: contract.smoke }];
}

/** Whether the task's checks must run before it can be delivered. */
export function awaitsChecks(store: Store, task: Task): boolean {
  return jobsOf(task).length > 0 && (currentEvidence(store, task)?.verdict ?? "failed") === "failed";
}

export async function startChecks(controller: Controller, task: Task): Promise<void> {
  const port = await offerPort(controller, task.spec.settings);
  await launchHost(controller, () => {
    const now = unchanged(controller.store, task);
    if (!now?.head) return undefined;
    return {
      purpose: "verify",
      worktree: checkWorktree(controller, now, port),
      task: now,
      variables: { TOWLINE_ATTEMPT: String(now.attempts) },
      work: { kind: "verify", commit: now.head, jobs: jobsOf(now) },
    };
  });
}

/** The jobs of a launch, if they settle the matter: one failed, or all `expected` checks passed. */
export function verdictJobs({ progress: { jobs } }: Launch, expected: number): Job[] | undefined {
  return jobs.some(failureOf) || jobs.filter(({ kind }) => kind !== "setup").length === expected ? jobs : undefined;
}

/** A check worktree that went wrong in any way is not used again. */
export function retireIfTroubled(store: Store, { worktree, progress }: Launch): void {
  if (progress.obstacle) worktrees.update(store, worktree, { owed: "remove" });
}

export async function concludeChecks(controller: Controller, launch: Launch): Promise<void> {
  const { store } = controller;
  const before = taskOf(store, launch);
  const jobs = before && verdictJobs(launch, jobsOf(before).length);
  const hash =
    jobs && before.parent && before.head
      ? await diffHash(siteOf(controller, before.base).mirror, before.parent, before.head)
      : null;
  retireIfTroubled(store, launch);
  closeLaunch(store, launch, (task) => {
    const { obstacle } = launch.progress;
    if (!jobs) {
      if (obstacle?.kind === "error") return void moveTask(store, task, blocked(task, obstacle));
      const why = obstacle ? "Its check worktree was in use." : "The host of its checks ended early.";
      return void moveTask(store, task, afterInterruption(task, why, isHalted(plans.get(store, task.plan))));
    }
    const failure = jobs.map(failureOf).find(Boolean);
    recordEvidence(store, task, { verdict: failure ? "failed" : "verified", jobs, diffHash: hash, acceptance: null });
    if (!failure) return;
    const change = afterFailure(task, failure);
    moveTask(store, task, change, repairNote(task, change));
  });
}
