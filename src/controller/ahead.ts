import { isDeepStrictEqual } from "node:util";
import type { TaskSettings } from "../core/definition.ts";
import { variablesOf, type Worktree } from "../core/launch.ts";
import { LOCAL } from "../core/machine.ts";
import type { Plan } from "../core/plan.ts";
import { isDueReplicas } from "../core/replica.ts";
import { startOf } from "../core/stack.ts";
import type { Task } from "../core/task.ts";
import { countFiles } from "../git/history.ts";
import { meantFor, tasksDueNext, worktreeAheadOf, worktreesAhead } from "../store/ahead.ts";
import { basesOf } from "../store/plans.ts";
import { parentsOf, tasks } from "../store/tasks.ts";
import { worktreeOf, worktrees } from "../store/worktrees.ts";
import { type Controller, siteOf } from "./controller.ts";
import { launchHost, unchanged } from "./launching.ts";
import { aheadWorktree, spotOn } from "./worktrees.ts";

/** With fewer files, a checkout takes less time than the host that would make it ahead. */
const LARGE = 500;

/** The ids of the plan's bases whose checkouts are worth making ahead. */
export async function largeBases(controller: Controller, plan: string): Promise<Set<number>> {
  const large = new Set<number>();
  for (const { id, commit } of basesOf(controller.store, plan))
    if ((await countFiles(siteOf(controller, id).mirror, commit)) >= LARGE) large.add(id);
  return large;
}

/** `setup` may need a task's resource, which only an attempt holds. */
function setsUpAhead({ setup, setupAhead, resource }: TaskSettings): boolean {
  return setupAhead === true && setup !== null && resource === undefined;
}

function settingsAhead({ spec: { settings } }: Task): TaskSettings {
  return setsUpAhead(settings) ? settings : { ...settings, setup: null, teardown: null, env: {} };
}

/** Whether the task's next attempt would be in a new worktree on this machine. */
function lacksWorktree({ store, machines }: Controller, task: Task): boolean {
  const isDue = task.status === "waiting" || task.status === "ready" || task.status === "working";
  const isHere = !machines.areSeveral && !task.spec.settings.on?.length;
  return isDue && isHere && !isDueReplicas(task) && !worktreeOf(store, task);
}

/** Whether the worktree is what would be made for the task now. */
function suits(controller: Controller, worktree: Worktree, task: Task): boolean {
  const essence = ({ setup, teardown, env }: TaskSettings): unknown => [setup, teardown, env];
  return (
    lacksWorktree(controller, task) &&
    worktree.base === task.base &&
    worktree.epoch === task.epoch &&
    isDeepStrictEqual(essence(worktree.settings), essence(settingsAhead(task)))
  );
}

/** Marks for removal those that their tasks will not take, and says whether there were any. */
export function dropUnsuited(controller: Controller, plan: string): boolean {
  const { store } = controller;
  const unsuited = worktreesAhead(store, plan).filter((worktree) => {
    const task = tasks.find(store, meantFor(worktree) ?? null);
    return worktree.owed === null && !(task && suits(controller, worktree, task));
  });
  for (const { id } of unsuited) worktrees.update(store, id, { owed: "remove" });
  return unsuited.length > 0;
}

/** The task whose worktree is best made now. No more are kept waiting than the plan has slots. */
export function nextToPrepare(controller: Controller, plan: Plan, large: ReadonlySet<number>): Task | undefined {
  const { store } = controller;
  const made = worktreesAhead(store, plan.id).map(meantFor);
  if (made.length >= plan.maxParallel) return undefined;
  return tasksDueNext(store, plan.id, plan.maxParallel).find(
    (task) =>
      (large.has(task.base) || setsUpAhead(task.spec.settings)) &&
      !made.includes(task.id) &&
      lacksWorktree(controller, task),
  );
}

export async function startPreparing(controller: Controller, seen: Task): Promise<void> {
  const { store } = controller;
  const settings = settingsAhead(seen);
  const spot = await spotOn(controller, LOCAL, settings);
  await launchHost(controller, () => {
    const task = unchanged(store, seen);
    if (!task || !lacksWorktree(controller, task) || worktreeAheadOf(store, task)) return undefined;
    const near = parentsOf(store, task.id).flatMap((parent) => (!parent.landed && startOf(parent)) || []);
    const commit = near[0] ?? siteOf(controller, task.base).base.commit;
    const worktree = aheadWorktree(controller, task, { settings, commit }, spot);
    return {
      purpose: "prepare",
      worktree,
      variables: variablesOf(worktree, task.shortId),
      work: { kind: "prepare", commit },
    };
  });
}
