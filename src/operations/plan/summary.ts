import type { Verdict } from "../../core/attempt.ts";
import { type Explanation, explainPlan, explainTask } from "../../core/explain.ts";
import type { Plan, PlanStatus } from "../../core/plan.ts";
import { projectUsage, type Usage } from "../../core/projection.ts";
import { branchOf, type Instant, isDelivered, isLive, type Task, type TaskStatus } from "../../core/task.ts";
import { currentEvidence } from "../../store/attempts.ts";
import { edgesFrom } from "../../store/edges.ts";
import { openLaunchOf } from "../../store/launches.ts";
import { usageOfAttempts } from "../../store/meters.ts";
import { bases, basesOf, plans } from "../../store/plans.ts";
import { projects } from "../../store/projects.ts";
import { openQuestionOf } from "../../store/questions.ts";
import type { Store } from "../../store/store.ts";
import { countByStatus, outdatedParents, type StatusCounts, tasksOfPlan, tasksWithStatus } from "../../store/tasks.ts";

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
}

export interface PlanSummary extends Explanation {
  id: string;
  title: string;
  status: PlanStatus;
  revision: number;
  file: string;
  /** Work is under way, or about to be. */
  running: boolean;
  /** Every task is delivered or cancelled, and at least one is delivered. */
  done: boolean;
  bases: { project: string; name: string; commit: string }[];
  counts: StatusCounts;
  /** The log behind `reason`, and its telling part. */
  failure: { log: string | null; excerpt: string } | null;
  usage: Usage;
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
];

export function summariseTask(store: Store, task: Task, plan: Plan, controllerRunning: boolean): TaskSummary {
  const { id, status, since, head } = task;
  const verdict = currentEvidence(store, task)?.verdict ?? null;
  const needs = status === "waiting" ? edgesFrom(store, id).map((edge) => ({ ...edge, id: edge.need })) : [];
  const outdated = isDelivered(status)
    ? outdatedParents(store, task).flatMap((parent) => (isDelivered(parent.status) ? parent.id : []))
    : [];
  const baseName = task.awaitsBase ? bases.get(store, task.base).name : "";
  return {
    id,
    title: task.spec.contract.title,
    status,
    since,
    branch: branchOf(task),
    head,
    verdict,
    activity: (isLive(status) && openLaunchOf(store, id)?.progress.activity) || null,
    ...explainTask({
      task,
      plan,
      baseName,
      needs,
      outdated,
      verdict,
      question: openQuestionOf(store, id),
      controllerRunning,
      now: store.now(),
    }),
  };
}

export function summarisePlan(store: Store, id: string, controllerRunning: boolean): PlanSummary {
  return store.read(() => {
    const plan = plans.get(store, id);
    const { title, status, revision, file, stop } = plan;
    const tasks = tasksOfPlan(store, id).map((task) => summariseTask(store, task, plan, controllerRunning));
    const open = tasks.filter((task) => !isDelivered(task.status) && task.status !== "cancelled");
    const done = status !== "cancelled" && open.length === 0 && tasks.some((task) => isDelivered(task.status));
    const { reason, fix } = done ? { reason: null, fix: null } : explainPlan(plan, controllerRunning);
    const firstFix = (tasks.find((task) => task.status === "blocked") ?? tasks.find((task) => task.fix))?.fix ?? null;
    return {
      id,
      title,
      status,
      revision,
      file,
      running: plan.moving && controllerRunning,
      done,
      reason,
      fix: reason ? fix : firstFix,
      failure: stop?.kind === "baseline" ? { log: stop.failure.log, excerpt: stop.failure.excerpt } : null,
      bases: basesOf(store, id).map(({ project, name, commit }) => ({
        project: projects.get(store, project).name,
        name,
        commit,
      })),
      counts: countByStatus(store, id),
      usage: projectUsage(usageOfAttempts(store, { plan: id })),
      tasks,
    };
  });
}

export function boardOf(store: Store, id: string, rows: number): Board {
  return store.read(() => {
    const plan = plans.get(store, id);
    const shown: Task[] = [];
    for (const status of BY_INTEREST) shown.push(...tasksWithStatus(store, id, status, rows - shown.length));
    const tasks = shown.sort((a, b) => a.position - b.position).map((task) => summariseTask(store, task, plan, true));
    return { counts: countByStatus(store, id), tasks };
  });
}
