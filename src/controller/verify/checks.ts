import { afterInterruption, blocked } from "../../core/decide.ts";
import { isTestCommand, resultsOf, sharedChecks } from "../../core/diagnosis.ts";
import type { JobResult } from "../../core/evidence.ts";
import type { Launch } from "../../core/launch.ts";
import { isHalted } from "../../core/plan.ts";
import { reviewerOf } from "../../core/reviewer.ts";
import { commitsOf } from "../../core/stack.ts";
import type { Task, TaskChange } from "../../core/task.ts";
import { treesOf } from "../../git/history.ts";
import type { VerifyWork } from "../../host/protocol.ts";
import { currentEvidence } from "../../store/evidence.ts";
import { plans } from "../../store/plans.ts";
import type { Store } from "../../store/store.ts";
import { moveTask } from "../../store/transitions.ts";
import { type Controller, siteOf } from "../controller.ts";
import { closeLaunch, endLaunch, launchHost, taskOf, unchanged } from "../launching.ts";
import { checksUse } from "../resources/take.ts";
import { lacksFooting } from "../stack/footing.ts";
import { checkWorktree, spotOn } from "../worktrees.ts";
import { forgetInspection, inspectAhead } from "./inspect.ts";
import { judge } from "./judge.ts";
import {
  checkJobOf,
  isComplete,
  jobsOf,
  keepResults,
  keptResult,
  retireIfTroubled,
  reusableResults,
  type TaskJob,
} from "./results.ts";

/** What a task that is being verified needs next. */
export function stageOf(store: Store, task: Task): "restack" | "checks" | "review" | "delivery" {
  if (lacksFooting(store, task)) return "restack";
  const verdict = currentEvidence(store, task)?.verdict ?? "failed";
  if (verdict === "failed") return "checks";
  return verdict === "pending" && reviewerOf(task) ? "review" : "delivery";
}

export async function startChecks(controller: Controller, task: Task, machine: string): Promise<void> {
  const { store } = controller;
  const { parent, head } = commitsOf(task);
  const jobs = jobsOf(task);

  const { mirror } = siteOf(controller, task.base);
  const [[tree = "", parentTree = ""], spot] = await Promise.all([
    treesOf(mirror, head, parent),
    spotOn(controller, machine, task.spec.settings),
  ]);
  const counted = jobs.filter((job) => keptResult(controller, parentTree, job)).map(({ command }) => command);
  const reused = await reusableResults(controller, mirror, tree, jobs);
  if (
    reused?.every(({ command, tests }) => counted.includes(command) || (tests === undefined && !isTestCommand(command)))
  )
    return judge(controller, task, withParentsCounts(controller, parentTree, jobs, reused));

  await launchHost(controller, () => {
    const now = unchanged(store, task);
    if (!now) return undefined;
    const work: VerifyWork = {
      kind: "verify",
      commit: head,
      jobs: jobs.map((job) => checkJobOf(store, job)),
      parent: { commit: parent, shared: sharedChecks(now), counted },
    };
    return {
      purpose: "verify",
      worktree: checkWorktree(controller, now, spot),
      task: now,
      variables: work.jobs[0]?.env,
      use: checksUse(now.id, "verify", jobsOf(now)),
      work,
    };
  });
  inspectAhead(controller, task);
}

function withParentsCounts(
  controller: Controller,
  parentTree: string,
  jobs: readonly TaskJob[],
  ran: readonly JobResult[],
): JobResult[] {
  return ran.map((result) => {
    const job = jobs.find(({ kind, command }) => kind === result.kind && command === result.command);
    const kept = result.onParent || !job || result.problem ? undefined : keptResult(controller, parentTree, job)?.job;
    return kept ? { ...result, onParent: { problem: kept.problem, same: false, tests: kept.tests } } : result;
  });
}

export async function concludeChecks(controller: Controller, launch: Launch): Promise<void> {
  const { store } = controller;
  const task = taskOf(store, launch);
  retireIfTroubled(store, launch);
  if (!task || !isComplete(launch)) {
    forgetInspection(launch.task);
    return closeLaunch(store, launch, (now) => void moveTask(store, now, afterNoVerdict(store, now, launch)));
  }
  const { parent, head } = commitsOf(task);
  const [tree = "", parentTree = ""] = await treesOf(siteOf(controller, task.base).mirror, head, parent);
  const [jobs, runs] = [jobsOf(task), launch.progress.jobs];
  const ran = resultsOf(runs);
  const onParent = resultsOf(runs.flatMap(({ trial, ...run }) => (trial === "parent" ? run : [])));
  await judge(controller, task, withParentsCounts(controller, parentTree, jobs, ran), () => {
    endLaunch(store, launch);
    if (parentTree !== tree) keepResults(store, launch, parentTree, jobs, onParent);
    keepResults(store, launch, tree, jobs, ran);
  });
}

function afterNoVerdict(store: Store, task: Task, { progress: { obstacle, lapse } }: Launch): TaskChange {
  if (obstacle?.kind === "error") return blocked(task, obstacle);
  const trouble = obstacle?.kind === "disagreement" ? "was deleted" : "was in use";
  const why = obstacle ? `Its check worktree ${trouble}.` : (lapse ?? "The host of its checks ended early.");
  return afterInterruption(task, why, isHalted(plans.get(store, task.plan)));
}
