import type { LandingStep } from "../../core/landing.ts";
import { isAwaitingRelease } from "../../core/launch.ts";
import type { PlanStatus } from "../../core/plan.ts";
import type { TaskStatus } from "../../core/task.ts";
import { worktreesLeft } from "../../store/archive.ts";
import { deliveryOf } from "../../store/deliveries.ts";
import { tasks } from "../../store/tasks.ts";
import type { Context } from "../context.ts";
import { repositoriesOf } from "../repositories.ts";
import { watchPlanWithin } from "../ring.ts";

/** How long to stay for the worktrees to be removed, so as to tell of one that is kept. */
const TIDYING = 10_000;

export interface LandResult {
  plan: string;
  /** The plan's. */
  status: PlanStatus;
  dryRun: boolean;
  squash: boolean;
  /** It goes through the tasks' pull requests. */
  onForge: boolean;
  /** `to` is null in a dry run, whose commits are not kept. */
  bases: {
    name: string;
    project: string;
    from: string;
    to: string | null;
    tasks: { id: string; title: string; head: string; commit: string | null; pullRequest: number | null }[];
  }[];
  /** The plan's tasks that are still open, and were not part of this. */
  left: { id: string; status: TaskStatus }[];
  warnings: string[];
  next: string | null;
}

export function describeLanding(
  context: Context,
  baseId: number,
  from: string,
  to: string | null,
  steps: readonly LandingStep[],
): LandResult["bases"][number] {
  const { base, project } = repositoriesOf(context, baseId);
  const titleOf = (id: string): string => tasks.get(context.store, id).spec.contract.title;
  const landed = steps.map(({ task: id, head, commit }) => ({
    id,
    title: titleOf(id),
    head,
    commit: to && commit,
    pullRequest: deliveryOf(context.store, tasks.get(context.store, id))?.number ?? null,
  }));
  return { name: base.name, project: project.name, from, to, tasks: landed };
}

export async function awaitTidying(context: Context, plan: string, ids: readonly string[]): Promise<void> {
  const isTidy = (): boolean => !worktreesLeft(context.store, ids).some(isAwaitingRelease);
  await watchPlanWithin(context, plan, isTidy, TIDYING);
}
