import { randomBytes, randomInt } from "node:crypto";
import type { TaskSettings } from "../core/definition.ts";
import type { Worktree } from "../core/launch.ts";
import { LOCAL } from "../core/machine.ts";
import { startOf } from "../core/stack.ts";
import type { Task } from "../core/task.ts";
import { aheadPoolOf, worktreeAheadOf } from "../store/ahead.ts";
import type { Store } from "../store/store.ts";
import { isPortTaken, spareCheckWorktree, worktreeOf, worktrees } from "../store/worktrees.ts";
import { hashOf } from "../system/hash.ts";
import type { Controller } from "./controller.ts";

/** Below the ports that systems hand out by themselves. */
const PORTS = { first: 20_000, count: 12_000 };
let portCursor = randomInt(PORTS.count);

/** Where a worktree would be made. */
export interface Spot {
  machine: string;
  port: number | null;
}

/** With a port for a worktree with these settings, should it need a new one. */
export async function spotOn({ store, machines }: Controller, machine: string, { env }: TaskSettings): Promise<Spot> {
  if (!Object.values(env).some((value) => /\{\{\s*port\s*\}\}/.test(value))) return { machine, port: null };
  for (let tries = 0; tries < PORTS.count; tries++) {
    const port = PORTS.first + (portCursor++ % PORTS.count);
    if (!isPortTaken(store, port) && (await machines.get(machine).isPortFree(port))) return { machine, port };
  }
  throw new Error(`no port from ${PORTS.first} to ${PORTS.first + PORTS.count - 1} is free`);
}

/** Unique, and fit to be a database's name or part of one. */
function identity(label: string): Pick<Worktree, "name" | "token"> {
  const token = randomBytes(16).toString("hex");
  const words = label
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "_")
    .replace(/^(?![a-z])/, "w")
    .slice(0, 30);
  return { token, name: `${words}_${token.slice(0, 6)}` };
}

function fresh(store: Store): Pick<Worktree, "owed" | "warning" | "removed" | "usedAt"> {
  return { owed: null, warning: null, removed: false, usedAt: store.now() };
}

export function taskWorktree({ store, machines }: Controller, task: Task, { machine, port }: Spot): Worktree {
  const { plan, base, epoch, spec } = task;
  const at = startOf(task);
  const known = worktreeOf(store, task) ?? takeAhead(store, task);
  const state = { settings: spec.settings, at, ...fresh(store) };
  if (known) worktrees.update(store, known.id, { ...state, port: known.port ?? port });
  const place = {
    plan,
    base,
    task: task.id,
    epoch,
    pool: null,
    machine,
    path: machines.get(machine).folders.taskWorktree(task),
    port,
  };
  return worktrees.get(
    store,
    known?.id ?? worktrees.insert(store, { ...place, ...identity(task.id), ...state, saved: at }),
  );
}

function takeAhead(store: Store, task: Task): Worktree | undefined {
  const worktree = worktreeAheadOf(store, task);
  if (worktree?.owed !== null) return undefined;
  worktrees.update(store, worktree.id, { task: task.id, pool: null, saved: startOf(task) });
  return worktree;
}

/** In the folder that the task will have, since what `setup` installs may not survive a move. */
export function aheadWorktree(
  { store, home }: Controller,
  task: Task,
  { settings, commit }: { settings: TaskSettings; commit: string },
  { machine, port }: Spot,
): Worktree {
  const { plan, base, epoch } = task;
  const place = {
    plan,
    base,
    task: null,
    epoch,
    pool: aheadPoolOf(task),
    machine,
    path: home.folders.taskWorktree(task),
    port,
  };
  const state = { settings, saved: commit, at: commit, ...fresh(store) };
  return worktrees.get(store, worktrees.insert(store, { ...place, ...identity(task.id), ...state }));
}

/** Tasks with the same pool can share check worktrees. */
export function poolOf({ base, spec: { settings } }: Task): string {
  return hashOf([base, settings.setup, settings.teardown, settings.env, ...(settings.on ? [settings.on] : [])]);
}

/** An idle check worktree that is set up as the task needs, or a new one. */
export function checkWorktree(controller: Controller, task: Task, spot: Spot): Worktree {
  return pooled(controller, task, poolOf(task), task.spec.settings, spot);
}

export function reviewPoolOf({ base }: Task): string {
  return `review ${base}`;
}

/** A reviewer only reads, so its worktree is never set up. */
export function reviewWorktree(controller: Controller, task: Task, machine: string): Worktree {
  const settings = { ...task.spec.settings, setup: null, teardown: null };
  return pooled(controller, task, reviewPoolOf(task), settings, { machine, port: null });
}

function pooled(
  { store, machines }: Controller,
  { plan, base }: Task,
  pool: string,
  settings: TaskSettings,
  { machine, port }: Spot,
): Worktree {
  const spare = spareCheckWorktree(store, plan, pool, machine);
  if (spare) return { ...spare, settings };
  const { name, token } = identity(`${plan}_check`);
  const place = {
    plan,
    base,
    task: null,
    epoch: 1,
    pool,
    machine,
    path: machines.get(machine).folders.checkWorktree(name),
    port,
  };
  return worktrees.get(
    store,
    worktrees.insert(store, { ...place, name, token, settings, saved: null, at: null, ...fresh(store) }),
  );
}

/** A worktree for a person to look at `commit` in, with the settings of `task`. */
export function viewWorktree(
  { store, home }: Controller,
  { plan, base, spec }: Task,
  commit: string,
  { port }: Spot,
): Worktree {
  const { name, token } = identity(`${plan}_combined`);
  const place = {
    plan,
    base,
    task: null,
    epoch: 1,
    pool: null,
    machine: LOCAL,
    path: home.folders.checkWorktree(name),
    port,
  };
  const state = { settings: spec.settings, saved: commit, at: commit, ...fresh(store) };
  return worktrees.get(store, worktrees.insert(store, { ...place, name, token, ...state }));
}
