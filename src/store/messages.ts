import type { Message } from "../core/message.ts";
import { forMail } from "../core/parking.ts";
import { ownerIdOf } from "../core/replica-id.ts";
import type { Task } from "../core/task.ts";
import type { Store, Value } from "./store.ts";
import { Table } from "./table.ts";
import { WITH_REPLICAS } from "./tasks.ts";
import { moveTask } from "./transitions.ts";

export const messages = new Table<Message>("messages", [], ["written"]);

const DUE = `state = 'queued' AND mode != 'notice' AND (expiresAt IS NULL OR expiresAt > ?)
  AND number > (SELECT coalesce(conflict ->> '$.lastMail', 0) FROM tasks WHERE tasks.id = task)`;

export function lastMessageNumber(store: Store): number {
  return store.all<{ last: number | null }>("SELECT max(number) AS last FROM messages")[0]?.last ?? 0;
}

export function queueMessage(
  store: Store,
  task: Task,
  given: Pick<Message, "id" | "text" | "mode" | "expiresAt" | "note">,
): Message {
  const number = lastMessageNumber(store) + 1;
  const unsent = {
    state: "queued",
    launch: null,
    via: null,
    written: false,
    doubt: null,
    failures: 0,
    failure: null,
    deliveredAt: null,
  } as const;
  messages.insert(store, { number, plan: task.plan, task: task.id, ...given, ...unsent, createdAt: store.now() });
  return messages.get(store, given.id);
}

/** What the task's next turn must be given, oldest first. */
export function mailFor(store: Store, task: string): Message[] {
  return messages.all(store, `WHERE task = ? AND ${DUE} ORDER BY number`, task, store.now());
}

export function mailOfPlan(store: Store, plan: string): Message[] {
  return messages.all(store, `WHERE plan = ? AND ${DUE} ORDER BY number`, plan, store.now());
}

/** The notices for the task's running turn that have not entered it. */
export function noticesFor(store: Store, task: string): Message[] {
  return messages.all(store, "WHERE task = ? AND mode = 'notice' AND state = 'queued' AND expiresAt IS NULL", task);
}

/** What a launch has been given, and has no receipt for. */
export function messagesInFlight(store: Store, { id, plan }: { id: string; plan: string }): Message[] {
  return messages.all(store, "WHERE plan = ? AND state = 'sending' AND launch = ? ORDER BY number", plan, id);
}

export function messagesInDoubt(store: Store, plan: string): Message[] {
  return messages.all(store, "WHERE plan = ? AND state = 'unknown' AND doubt IS NOT NULL ORDER BY number", plan);
}

export function messagesOf(store: Store, task: string): Message[] {
  return messages.all(store, "WHERE task = ? ORDER BY number", task);
}

export function newestMessages(
  store: Store,
  filter: { task?: string; state?: string },
  limit: number,
): { page: Message[]; total: number } {
  const state = "CASE WHEN state = 'queued' AND expiresAt <= ? THEN 'expired' ELSE state END";
  const where = `WHERE (? IS NULL OR task IN (${WITH_REPLICAS})) AND coalesce(${state} = ?, 1)`;
  const task = filter.task ?? null;
  const values: Value[] = [task, task, task, store.now(), filter.state ?? null];
  return {
    page: messages.all(store, `${where} ORDER BY number DESC LIMIT ?`, ...values, limit).reverse(),
    total: messages.count(store, where, ...values),
  };
}

/** Has a task that is at rest take up its mail, where it may. `isNew` means that a person has only just sent some. */
export function resumeForMail(store: Store, task: Task, { isNew }: { isNew: boolean }): void {
  const change = forMail(task, { isNew });
  if (change) moveTask(store, task, change, "it has mail");
}

/** What the user has told the task's workers. What went to several of its replicas is given once. */
export function saidTo(store: Store, task: string, since = 0): string[] {
  const sql = `WHERE task IN (${WITH_REPLICAS}) AND mode != 'notice' AND deliveredAt >= ? ORDER BY number`;
  const said = since === Infinity ? [] : messages.all(store, sql, task, task, since);
  return [...new Map(said.map(({ id, text }) => [ownerIdOf(id), text])).values()];
}
