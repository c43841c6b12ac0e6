import { branchFor } from "../../core/branch-name.ts";
import type { Need, TaskSettings } from "../../core/definition.ts";
import type { PullRequests } from "../../core/delivery.ts";
import { sortGraph } from "../../core/graph.ts";
import { layOut } from "../../core/layout.ts";
import { pickerFor } from "../../core/replica.ts";
import { type ResourceSettings, resourceSettings } from "../../core/resource.ts";
import { reviewerFor } from "../../core/reviewer.ts";
import type { GatePreview, IssuesPreview } from "./issue-preview.ts";
import { NO_ISSUES, previewGates, previewIssues } from "./issue-preview.ts";
import type { LoadedPlan } from "./load.ts";

export interface TaskPreview extends ResourceSettings {
  id: string;
  title: string;
  issue: number | null;
  branch: string;
  needs: Need[];
  /** The tasks that a chain puts before it, although it does not need them. */
  order: string[];
  gates: GatePreview[];
  /** Prerequisites outside the plan that are proved to be in the base. */
  satisfied: GatePreview[];
  /** The tasks whose heads it is built on. None means the base. */
  parents: string[];
  /** It waits until its needs are merged, and is then built on the base. */
  awaitsBase: boolean;
  project: string;
  base: string;
  agent: string;
  reviewer: string | null;
  /** The agent of each replica. */
  replicas: string[];
  /** What is made of the replicas that pass, and by whom. With nobody to pick, the first is taken. */
  choice: { kind: "pick" | "synthesis"; by: string | null } | null;
  setup: string | null;
  checks: string[];
  smoke: string | null;
}

export interface PlanPreview extends IssuesPreview {
  id: string;
  title: string;
  dryRun: true;
  maxParallel: number;
  finalChecks: string[];
  tasks: TaskPreview[];
  /** Null when the work is not to be published. */
  pullRequests: PullRequests | null;
}

function previewChoice(settings: TaskSettings): TaskPreview["choice"] {
  if (settings.replicas.length === 0) return null;
  return settings.synthesis
    ? { kind: "synthesis", by: settings.agent.name }
    : { kind: "pick", by: pickerFor(settings)?.name ?? null };
}

/** The graph that a plan would run as, with each task after all that it waits for. */
export function previewPlan(id: string, plan: LoadedPlan): PlanPreview {
  const full = (shortId: string): string => `${id}/${shortId}`;
  const tasks = new Map(plan.tasks.filter(({ ticked }) => !ticked).map((task) => [task.id, task]));
  const needsOf = (shortId: string): Need[] => tasks.get(shortId)?.needs.filter((need) => tasks.has(need.task)) ?? [];
  const needIds = (shortId: string): string[] => needsOf(shortId).map((need) => need.task);
  const placements = layOut(
    [...tasks.values()].map(({ id, pin, settings }) => ({
      id,
      project: pin.repository.gitDir,
      layout: settings.layout,
      needs: needIds(id),
    })),
  );
  const { order } = sortGraph(
    new Map([...placements].map(([shortId, { order }]) => [shortId, [...needIds(shortId), ...order]])),
  );
  const previews = order.flatMap((shortId): TaskPreview[] => {
    const [task, placement] = [tasks.get(shortId), placements.get(shortId)];
    if (!task || !placement) return [];
    const { contract, settings, pin } = task;
    return [
      {
        id: full(shortId),
        title: contract.title,
        issue: task.issue?.number ?? null,
        branch: branchFor(id, task),
        needs: needsOf(shortId).map((need) => ({ ...need, task: full(need.task) })),
        order: placement.order.map(full),
        gates: previewGates(task, plan.issues),
        satisfied: previewGates(task, plan.issues, { proved: true }),
        parents: placement.awaitsBase ? [] : placement.parents.map(full),
        awaitsBase: placement.awaitsBase,
        project: pin.repository.name,
        base: pin.name,
        agent: settings.agent.name,
        reviewer: reviewerFor(settings.agent, settings)?.name ?? null,
        replicas: settings.replicas.map(({ name }) => name),
        choice: previewChoice(settings),
        setup: settings.setup,
        checks: contract.checks,
        smoke: contract.smoke,
        ...resourceSettings(settings, [...contract.checks, contract.smoke, ...settings.finalChecks]),
      },
    ];
  });
  const ignored = plan.tasks
    .filter(({ ticked }) => ticked)
    .map((task) => ({ id: full(task.id), title: task.contract.title, reason: "it is ticked" }));
  return {
    id,
    title: plan.title,
    dryRun: true,
    maxParallel: plan.maxParallel,
    finalChecks: [...new Set(plan.tasks.flatMap(({ settings }) => settings.finalChecks))],
    tasks: previews,
    pullRequests: plan.flags.pr ? plan.pullRequests : null,
    ...(plan.issues ? previewIssues(id, plan.issues) : { ...NO_ISSUES, ignored }),
  };
}
