import type { CiVerdict } from "../../core/ci.ts";
import type { CombinedCheck } from "../../core/combination.ts";
import type { Decision } from "../../core/decision.ts";
import type { Verdict } from "../../core/evidence.ts";
import { type Explanation, explainPlan, explainTask } from "../../core/explain.ts";
import type { Base, Plan, PlanStatus } from "../../core/plan.ts";
import { projectUsage, type Usage } from "../../core/projection.ts";
import { type Instant, isClosed, isLive, type Task, type TaskStatus } from "../../core/task.ts";
import { joinedName } from "../../core/whereabouts.ts";
import type { DriftChange } from "../../core/work.ts";
import { preparationOf } from "../../store/ahead.ts";
import { combinedProblem, combinedRef, currentCombination, deliveredOn } from "../../store/combinations.ts";
import { decisionsOn } from "../../store/decisions.ts";
import { edgesFrom } from "../../store/edges.ts";
import { currentEvidence } from "../../store/evidence.ts";
import { describeWatching, forgeFactsOf, forgeProblem, landingOnForge } from "../../store/forge-status.ts";
import { openLaunchOf } from "../../store/launches.ts";
import { machines } from "../../store/machines.ts";
import { usageOfAttempts } from "../../store/meters.ts";
import { bases, basesOf, plans } from "../../store/plans.ts";
import { projects } from "../../store/projects.ts";
import { openQuestionOf } from "../../store/questions.ts";
import { currentReplicasOf } from "../../store/replicas.ts";
import { resourceProblem, resourceWaitOf } from "../../store/resources.ts";
import type { Store } from "../../store/store.ts";
import {
  countByStatus,
  hasDeliveredWork,
  hasUnfinishedTask,
  type StatusCounts,
  tasksOfPlan,
  tasksWithStatus,
} from "../../store/tasks.ts";
import { worktreeOf } from "../../store/worktrees.ts";
import { explainRest, explainSteering } from "../seat/explain.ts";
import { explainAwaited, type ReplicaSummary, summariseReplica } from "./replicas.ts";

export interface TaskSummary extends Explanation {
  id: string;
  title: string;
  status: TaskStatus;
  /** When the status last changed. */
  since: Instant;
  branch: string;
  head: string | null;
  verdict: Verdict | null;
  /** What it is doing now. */
  activity: string | null;
  /** Where its host runs, or failing that where its worktree was made. */
  machine: string | null;
  issue: number | null;
  /** How its issue has changed in meaning. */
  drift: DriftChange[] | null;
  /** `checks` is null until they have been read for its present head. */
  pullRequest: { number: number; url: string | null; checks: CiVerdict["kind"] | null } | null;
  /** Those since it last started over. */
  replicas: ReplicaSummary[];
}

/** A base's delivered tasks put together, once no other is to come. */
export interface CombinedSummary {
  state: "checking" | "passed" | "failed";
  /** Null when they conflict. */
  commit: string | null;
  ref: string;
  checks: Pick<CombinedCheck, "task" | "kind" | "command" | "state">[];
}

export interface PlanSummary extends Explanation {
  id: string;
  title: string;
  status: PlanStatus;
  revision: number;
  file: string;
  /** Work is under way, or about to be. */
  running: boolean;
  /** Null when it has no open pull request or gate on a forge. Otherwise why they are not being watched, if so. */
  watching: Explanation | null;
  /** Why the lead or operator that Towline runs for it cannot go on, if so. */
  steering: Explanation | null;
  /** A `land` stands, and merges its pull requests as they turn green. */
  landing: boolean;
  /** No task is unfinished, at least one is delivered or landed, and those delivered pass their checks together and on the forge. */
  done: boolean;
  bases: { project: string; name: string; commit: string; combined: CombinedSummary | null }[];
  counts: StatusCounts;
  /** The log behind `reason`, and its telling part. */
  failure: { log: string | null; excerpt: string } | null;
  usage: Usage;
  /** The last that a lead or operator made about its findings. */
  decisions: Omit<Decision, "id" | "plan">[];
  tasks: TaskSummary[];
}

/** As many of a plan's tasks as a screen has room for. */
export interface Board {
  counts: StatusCounts;
  tasks: TaskSummary[];
}

/** Which tasks to show first when not all fit. */
export const BY_INTEREST: readonly TaskStatus[] = [
  "blocked",
  "working",
  "verifying",
  "ready",
  "waiting",
  "delivered",
  "cancelled",
  "landed",
  "archived",
];

export function summariseTask(store: Store, task: Task, plan: Plan, controllerRunning: boolean): TaskSummary {
  const { id, status, since, head } = task;
  const found = currentEvidence(store, task)?.verdict;
  const verdict = found === undefined || found === "pending" ? null : found;
  const needs = status === "waiting" ? edgesFrom(store, id).map((edge) => ({ ...edge, id: edge.need })) : [];
  const forge = forgeFactsOf(store, task, plan);
  const { number, url = null, ci } = forge?.delivery ?? {};
  const baseName = forge || task.awaitsBase || task.clash || task.landingDoubt ? bases.get(store, task.base).name : "";
  const replicas = currentReplicasOf(store, task);
  const summaries = replicas.map((each) => summariseReplica(each, summariseTask(store, each, plan, controllerRunning)));
  const launch = isLive(status) ? openLaunchOf(store, id) : undefined;
  const machine = (launch ?? (task.attempts > 0 ? worktreeOf(store, task) : undefined))?.machine ?? null;
  // Checks and reviews that have not begun can go to any machine.
  const holder = launch || status === "ready" || status === "working" ? joinedName(machine) : null;
  const summary: TaskSummary = {
    id,
    title: task.spec.contract.title,
    status,
    since,
    branch: task.branch,
    head,
    verdict,
    activity: (launch ?? (status === "working" ? preparationOf(store, task) : undefined))?.progress.activity || null,
    machine,
    issue: task.issue?.number ?? null,
    drift: isClosed(status) ? null : task.drift,
    pullRequest: number ? { number, url, checks: ci?.verdict?.kind ?? null } : null,
    replicas: summaries,
    ...explainTask({
      task,
      forge,
      plan,
      baseName,
      needs,
      verdict,
      awaitsReview: status === "verifying" && found === "pending" && !launch,
      machine: holder ? machines.find(store, holder) : undefined,
      question: openQuestionOf(store, id),
      resourceWait: resourceWaitOf(store, task),
      controllerRunning,
      now: store.now(),
    }),
    ...explainRest(store, task),
  };
  return task.wait?.kind === "replicas" && !summary.fix
    ? { ...summary, ...explainAwaited(replicas, summaries) }
    : summary;
}

function summariseCombination(store: Store, base: Base, delivered: readonly Task[]): CombinedSummary | null {
  const found = delivered.length > 0 ? currentCombination(store, base, delivered) : undefined;
  if (!found) return null;
  const { outcome, commit } = found;
  return {
    state: outcome ? (outcome.kind === "passed" ? "passed" : "failed") : "checking",
    commit,
    ref: combinedRef(store, base),
    checks: found.checks.map(({ task, kind, command, state }) => ({ task, kind, command, state })),
  };
}

export function summarisePlan(store: Store, id: string, controllerRunning: boolean): PlanSummary {
  return store.read(() => {
    const plan = plans.get(store, id);
    const { title, status, revision, file, stop } = plan;
    const tasks = tasksOfPlan(store, id).map((task) => summariseTask(store, task, plan, controllerRunning));
    const isFinished = !hasUnfinishedTask(store, id);
    const planBases = basesOf(store, id).map((base) => ({
      base,
      delivered: isFinished ? deliveredOn(store, base) : [],
    }));
    const combined = planBases.map(({ base, delivered }) => summariseCombination(store, base, delivered));
    const isChecked = planBases.every(
      ({ delivered }, index) => delivered.length === 0 || combined[index]?.state === "passed",
    );
    const onForge = status === "archived" ? undefined : forgeProblem(store, plan);
    const locked = resourceProblem(store, id);
    const done =
      status !== "cancelled" && isFinished && isChecked && !onForge && !locked && hasDeliveredWork(store, id);
    const problem = isFinished ? combinedProblem(store, plan) : undefined;
    const unchecked =
      isFinished && !isChecked && !plan.moving
        ? { reason: "the tasks have not been checked together", fix: `towline plan start ${id}` }
        : undefined;
    const paused = explainPlan(plan, controllerRunning);
    const { reason, fix } = done
      ? { reason: null, fix: null }
      : ((status === "cancelled" ? undefined : problem) ??
        (paused.reason ? paused : (locked ?? unchecked ?? onForge ?? paused)));
    const failure = stop?.kind === "baseline" ? stop.failure : problem?.failure;
    const firstFix = (tasks.find((task) => task.status === "blocked") ?? tasks.find((task) => task.fix))?.fix ?? null;
    return {
      id,
      title,
      status,
      revision,
      file,
      running: plan.moving && controllerRunning,
      watching: describeWatching(store, plan, controllerRunning),
      steering: explainSteering(store, plan),
      landing: landingOnForge(store, id) !== undefined,
      done,
      reason,
      fix: reason ? fix : firstFix,
      failure: failure ? { log: failure.log, excerpt: failure.excerpt } : null,
      bases: planBases.map(({ base: { project, name, commit } }, index) => ({
        combined: combined[index] ?? null,
        project: projects.get(store, project).name,
        name,
        commit,
      })),
      counts: countByStatus(store, id),
      decisions: decisionsOn(store, [id], 20).map(({ id: _id, plan: _plan, ...decision }) => decision),
      usage: projectUsage(usageOfAttempts(store, { plan: id })),
      tasks,
    };
  });
}

export function boardOf(store: Store, id: string, rows: number): Board {
  return store.read(() => {
    const plan = plans.get(store, id);
    const shown: Task[] = [];
    for (const status of BY_INTEREST)
      shown.push(...tasksWithStatus(store, id, status, rows - shown.length).filter(({ fate }) => !fate));
    const tasks = shown.sort((a, b) => a.position - b.position).map((task) => summariseTask(store, task, plan, true));
    return { counts: countByStatus(store, id), tasks };
  });
}
