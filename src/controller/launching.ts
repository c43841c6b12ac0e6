import { randomBytes } from "node:crypto";
import type { Launch, Worktree } from "../core/launch.ts";
import type { Environment } from "../core/plan.ts";
import type { Task } from "../core/task.ts";
import { fillTemplate } from "../core/text.ts";
import type { LaunchSpec, Work } from "../host/protocol.ts";
import { launches } from "../store/launches.ts";
import type { Store } from "../store/store.ts";
import { tasks } from "../store/tasks.ts";
import { type Controller, siteOf } from "./controller.ts";

export interface LaunchRequest {
  purpose: Launch["purpose"];
  worktree: Worktree;
  task?: Task;
  attempt?: number;
  variables?: Environment;
  work: Work;
}

/**
 * Stores a launch and starts its host. `prepare` runs in the same transaction, where it checks the facts again, and
 * gives undefined if they no longer call for the launch.
 */
export async function launchHost(controller: Controller, prepare: () => LaunchRequest | undefined): Promise<void> {
  const spec = controller.store.write(() => {
    const request = prepare();
    return request && storeLaunch(controller, request);
  });
  if (spec) await controller.hosts.start(spec);
}

function storeLaunch(
  controller: Controller,
  { purpose, worktree, task, attempt, variables, work }: LaunchRequest,
): LaunchSpec {
  const { store, environments } = controller;
  const { plan, path, token, name, port, settings } = worktree;
  const environment = environments.of(plan);
  if (!environment) throw new Error("the plan's environment is not held");
  const id = randomBytes(8).toString("hex");
  launches.insert(store, {
    id,
    plan,
    task: task?.id ?? null,
    generation: task?.generation ?? 0,
    purpose,
    worktree: worktree.id,
    attempt: attempt ?? null,
    offset: 0,
    progress: { jobs: [] },
    open: true,
    startedAt: store.now(),
  });

  const { base, source, mirror } = siteOf(controller, worktree.base);
  const own = Object.entries(settings.env).map(([key, value]) => [
    key,
    fillTemplate(value, { port: String(port), worktree: name }),
  ]);
  return {
    id,
    plan,
    environment,
    variables: {
      ...Object.fromEntries(own),
      TOWLINE_PLAN: plan,
      ...(task && { TOWLINE_TASK: task.shortId }),
      ...variables,
    },
    worktree: { path, token, name, mirror: mirror.cwd, source, base },
    settings,
    work,
  };
}

/** The task as it is now, unless the user has redirected it since `task` was read. */
export function unchanged(store: Store, task: Task): Task | undefined {
  const now = tasks.find(store, task.id);
  return now?.generation === task.generation && now.status === task.status ? now : undefined;
}

/** The launch's task, unless the launch was superseded. */
export function taskOf(store: Store, launch: Launch): Task | undefined {
  const task = tasks.find(store, launch.task);
  return task?.generation === launch.generation ? task : undefined;
}

/** Closes a launch and acts on its result, both or neither. A superseded launch changes nothing. */
export function closeLaunch(store: Store, launch: Launch, act: (task: Task) => void): void {
  store.write(() => {
    launches.update(store, launch.id, { open: false });
    const task = taskOf(store, launch);
    if (task) act(task);
  });
}
