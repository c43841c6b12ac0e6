import { randomBytes, randomInt } from "node:crypto";
import type { TaskSettings } from "../core/definition.ts";
import type { Worktree } from "../core/launch.ts";
import type { Task } from "../core/task.ts";
import { isPortTaken, spareCheckWorktree, worktreeOf, worktrees } from "../store/worktrees.ts";
import { hashOf } from "../system/hash.ts";
import type { Controller } from "./controller.ts";

/** Below the ports that systems hand out by themselves. */
const PORTS = { first: 20_000, count: 12_000 };
let portCursor = randomInt(PORTS.count);

/** A port for a worktree with these settings, should it need a new one. */
export async function offerPort({ store, machine }: Controller, { env }: TaskSettings): Promise<number | null> {
  if (!Object.values(env).some((value) => /\{\{\s*port\s*\}\}/.test(value))) return null;
  for (let tries = 0; tries < PORTS.count; tries++) {
    const port = PORTS.first + (portCursor++ % PORTS.count);
    if (!isPortTaken(store, port) && (await machine.isPortFree(port))) return port;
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

const UNUSED = { owed: null, warning: null, removed: false };

export function taskWorktree({ store, home }: Controller, task: Task, port: number | null): Worktree {
  const { plan, base, epoch, parent, spec } = task;
  const known = worktreeOf(store, task);
  if (known)
    worktrees.update(store, known.id, { settings: spec.settings, port: known.port ?? port, owed: null, warning: null });
  const place = { plan, base, task: task.id, epoch, pool: null, path: home.taskWorktree(task), port };
  const id =
    known?.id ??
    worktrees.insert(store, { ...place, ...identity(task.id), settings: spec.settings, saved: parent, ...UNUSED });
  return worktrees.get(store, id);
}

/** An idle check worktree that is set up as the task needs, or a new one. */
export function checkWorktree(
  { store, home }: Controller,
  { plan, base, spec: { settings } }: Task,
  port: number | null,
): Worktree {
  const pool = hashOf([base, settings.setup, settings.teardown, settings.env]);
  const spare = spareCheckWorktree(store, plan, pool);
  if (spare) return { ...spare, settings };
  const { name, token } = identity(`${plan}_check`);
  const place = { plan, base, task: null, epoch: 1, pool, path: home.checkWorktree(name), port };
  return worktrees.get(store, worktrees.insert(store, { ...place, name, token, settings, saved: null, ...UNUSED }));
}
