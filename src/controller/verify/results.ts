import { isWorkers } from "../../core/attempt.ts";
import { TASK_VARIABLES } from "../../core/diagnosis.ts";
import type { JobResult } from "../../core/evidence.ts";
import type { Launch } from "../../core/launch.ts";
import { ownerIdOf } from "../../core/replica-id.ts";
import type { Task } from "../../core/task.ts";
import type { Git } from "../../git/git.ts";
import { mentions } from "../../git/history.ts";
import type { CheckJob } from "../../host/protocol.ts";
import { attemptsOf } from "../../store/attempts.ts";
import { type KeptResult, keepResult, results } from "../../store/evidence.ts";
import type { Store } from "../../store/store.ts";
import { worktrees } from "../../store/worktrees.ts";
import { hashOf } from "../../system/hash.ts";
import type { Controller } from "../controller.ts";
import { environmentHash } from "../launching.ts";
import { poolOf } from "../worktrees.ts";

/** One job, as it would run for one task. */
export interface TaskJob {
  task: Task;
  kind: "check" | "smoke";
  command: string;
}

export function jobsOf(task: Task): TaskJob[] {
  const { checks, smoke } = task.spec.contract;
  const jobs = checks.map((command): TaskJob => ({ task, kind: "check", command }));
  return smoke === null ? jobs : [...jobs, { task, kind: "smoke", command: smoke }];
}

/** The number that the task's checks are told. A review is an attempt, and changes nothing that they could see. */
function attemptNumberOf(store: Store, task: Task): number {
  return attemptsOf(store, task.id).findLast(isWorkers)?.number ?? 0;
}

export function checkJobOf(store: Store, { task, kind, command }: TaskJob): CheckJob {
  return {
    kind,
    command,
    env: { TOWLINE_TASK: ownerIdOf(task.shortId), TOWLINE_ATTEMPT: String(attemptNumberOf(store, task)) },
  };
}

function keyOf(store: Store, environment: string, tree: string, { task, command }: TaskJob): string {
  const own = TASK_VARIABLES.test(command) ? [task.id, attemptNumberOf(store, task)] : null;
  return hashOf([environment, poolOf(task), tree, command, own]);
}

/** The job's last result on this tree and in the plan's present environment. */
export function keptResult({ store, environments }: Controller, tree: string, job: TaskJob): KeptResult | undefined {
  const environment = environments.of(job.task.plan);
  return environment && results.find(store, keyOf(store, environmentHash(environment), tree, job));
}

/** The results of all the jobs, if each has passed. One that has not may need what the others build, so then all run. */
export async function reusableResults(
  controller: Controller,
  mirror: Git,
  tree: string,
  jobs: readonly TaskJob[],
): Promise<JobResult[] | undefined> {
  const kept = jobs.flatMap((job) => keptResult(controller, tree, job) ?? []).filter(({ job }) => job.problem === null);
  if (kept.length < jobs.length) return undefined;
  const isOthers = kept.some(({ task }, index) => task !== jobs[index]?.task.id);
  // A script in the tree may check something else for each task.
  if (isOthers && (await mentions(mirror, tree, TASK_VARIABLES))) return undefined;
  return kept.map(({ job }) => ({ ...job, reused: true }));
}

/** `ran` are the results of the first of `jobs`, with or without a setup before them. */
export function keepResults(
  store: Store,
  { plan, environmentHash }: Launch,
  tree: string,
  jobs: readonly TaskJob[],
  ran: readonly JobResult[],
): void {
  for (const [index, { onParent: _other, ...result }] of ran.filter(({ kind }) => kind !== "setup").entries()) {
    const job = jobs[index];
    // The plan may have been edited while they ran.
    if (job?.command === result.command)
      keepResult(store, { id: keyOf(store, environmentHash, tree, job), plan, task: job.task.id, job: result });
  }
}

/** A check worktree that went wrong in any way is not used again. */
export function retireIfTroubled(store: Store, { worktree, progress }: Launch): void {
  if (progress.obstacle) worktrees.update(store, worktree, { owed: "remove" });
}

/** Whether a launch has done all its jobs, or as many as it was to after a failure. */
export function isComplete({ progress }: Launch): boolean {
  return progress.ended === "done" && !progress.obstacle;
}
