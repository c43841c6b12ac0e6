import type { TaskGate } from "../core/gate.ts";
import type { Base } from "../core/plan.ts";
import type { Task } from "../core/task.ts";
import { recordEvent } from "./events.ts";
import type { Store } from "./store.ts";
import { AMONG, Table } from "./table.ts";
import { tasks } from "./tasks.ts";
import { moveTask } from "./transitions.ts";

export const gates = new Table<TaskGate>("gates", ["gate", "seen"]);

export function gatesOf(store: Store, task: string): TaskGate[] {
  return gates.all(store, "WHERE task = ? ORDER BY id", task);
}

export function openGatesOf(store: Store, task: string): TaskGate[] {
  return gatesOf(store, task).filter(({ state }) => state === "open");
}

/** The gates that the forge can open. */
export function watchedGates(store: Store, { id, plan }: Base): TaskGate[] {
  const sql = `JOIN tasks ON tasks.id = task WHERE gates.plan = ? AND state = 'open' AND base = ?
    AND gate -> '$.ref' IS NOT NULL AND status NOT IN ('landed', 'cancelled', 'archived')`;
  return gates.all(store, sql, plan, id);
}

export type WantedGate = Pick<TaskGate, "key" | "gate" | "seen">;

/** A gate that the user has cleared stays cleared. */
export function addGate(store: Store, { id: task, plan }: Pick<Task, "id" | "plan">, wanted: WantedGate): void {
  const known = gates.first(store, "WHERE task = ? AND key = ?", task, wanted.key);
  const state = wanted.seen?.state === "in-base" ? "proved" : "open";
  if (!known) gates.insert(store, { plan, task, ...wanted, state });
  // Opening one is left to the watch, which also sees to it that the task is built on that commit.
  else gates.update(store, known.id, { gate: wanted.gate });
}

export function replaceGates(store: Store, task: Pick<Task, "id" | "plan">, wanted: readonly WantedGate[]): void {
  const keys = JSON.stringify(wanted.map(({ key }) => key));
  store.run(`DELETE FROM gates WHERE task = ? AND key NOT ${AMONG}`, task.id, keys);
  for (const gate of wanted) addGate(store, task, gate);
}

/** What was waited for is in the base, which the task's parents may be older than. */
export function clearGate(store: Store, gate: TaskGate, state: "proved" | "released", text: string): void {
  gates.update(store, gate.id, { state });
  recordEvent(store, { plan: gate.plan, task: gate.task, kind: "note", text });
  const task = tasks.get(store, gate.task);
  moveTask(store, task, { status: task.status, next: { ...task.next, restack: "base" } });
}
