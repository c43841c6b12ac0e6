import type { MachineRecord } from "../core/machine.ts";
import type { Instant, Task } from "../core/task.ts";
import { messages, messagesOf } from "./messages.ts";
import { wakePlan } from "./plans.ts";
import { redirectTask } from "./redirect.ts";
import type { Store } from "./store.ts";
import { Table } from "./table.ts";
import { tasks } from "./tasks.ts";
import { oweWorktree } from "./worktrees.ts";
export const machines = new Table<MachineRecord>("machines", ["profile"], ["draining"]);

export function homeId(store: Store): string {
  return store.all<{ id: string }>("SELECT id FROM home")[0]?.id ?? "";
}

export function allMachines(store: Store): MachineRecord[] {
  return machines.all(store, "ORDER BY id");
}

/** Leaves `draining` as the user has set it. */
export function saveMachine(store: Store, record: Omit<MachineRecord, "draining">): void {
  if (machines.find(store, record.id)) machines.update(store, record.id, record);
  else machines.insert(store, { ...record, draining: false });
}

const UNPLACED = "INDEXED BY tasks_unplaced WHERE block ->> '$.cause.kind' = 'machine'";

/** Those that are blocked because no machine could take them. */
export function unplacedTasks(store: Store, plan: string): Task[] {
  return tasks.all(store, `${UNPLACED} AND plan = ?`, plan);
}

/** The plans that a machine's arrival would move: a task of theirs has no machine, or has work on one that is away. */
export function plansAwaitingMachines(store: Store, since: Instant): string[] {
  const sql = `SELECT plan FROM tasks ${UNPLACED} AND since >= ?
    UNION SELECT plan FROM worktrees INDEXED BY worktrees_owed JOIN machines ON machines.id = machine
      WHERE owed IS NOT NULL AND warning IS NOT NULL AND task IS NOT NULL AND state != 'live' AND since >= ?`;
  return store.all<{ plan: string }>(sql, since, since).map(({ plan }) => plan);
}

/** Has the plans go on that were held up for want of this machine. */
export function wakeForMachine(store: Store, machine: string): string[] {
  const sql = `SELECT plan FROM tasks ${UNPLACED}
    UNION SELECT plan FROM worktrees INDEXED BY worktrees_owed WHERE owed IS NOT NULL AND warning IS NOT NULL AND machine = ?`;
  const due = store.all<{ plan: string }>(sql, machine).map(({ plan }) => plan);
  for (const plan of due) wakePlan(store, plan);
  return due;
}

/** Gives the task a new epoch, which goes on from its last collected commit. The old worktree is saved, then removed. */
export function leaveMachine(store: Store, task: Task, why: string): Task {
  oweWorktree(store, task, "remove");
  // The session that may have had them stays behind.
  for (const { id, state } of messagesOf(store, task.id))
    if (state === "unknown") messages.update(store, id, { state: "queued", doubt: null, note: null });
  const next = { ...task.next, interrupted: undefined, woken: undefined, moved: why };
  return redirectTask(
    store,
    task,
    { status: task.status, epoch: task.epoch + 1, next },
    `it moves to a new worktree, since ${why}`,
  );
}
