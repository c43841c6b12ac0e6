import { type Identity, USER } from "../core/identity.ts";
import type { Message } from "../core/message.ts";
import { ownerIdOf } from "../core/replica-id.ts";
import type { Task } from "../core/task.ts";
import { tasksInSight } from "./sight.ts";
import type { Store, Value } from "./store.ts";
import { Table } from "./table.ts";
import { WITH_REPLICAS } from "./tasks.ts";

export const messages = new Table<Message>("messages", [], ["written"]);

const DUE = `state = 'queued' AND mode != 'notice' AND (expiresAt IS NULL OR expiresAt > ?)
  AND number > (SELECT coalesce(conflict ->> '$.lastMail', 0) FROM tasks WHERE tasks.id = task)`;

export function lastMessageNumber(store: Store): number {
  return store.all<{ last: number | null }>("SELECT max(number) AS last FROM messages")[0]?.last ?? 0;
}

export function queueMessage(
  store: Store,
  task: Task,
  given: Pick<Message, "id" | "text" | "mode" | "expiresAt" | "note"> & Partial<Pick<Message, "sender">>,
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
  messages.insert(store, {
    number,
    plan: task.plan,
    task: task.id,
    sender: null,
    ...given,
    ...unsent,
    createdAt: store.now(),
  });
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

export function cancelQueuedMail(store: Store, task: string, note: string): void {
  for (const { id, state } of messagesOf(store, task))
    if (state === "queued") messages.update(store, id, { state: "cancelled", note });
}

export function newestMessages(
  store: Store,
  { reader = USER, ...filter }: { task?: string; state?: string; reader?: Identity },
  limit: number,
): { page: Message[]; total: number } {
  const state = "CASE WHEN state = 'queued' AND expiresAt <= ? THEN 'expired' ELSE state END";
  const [inSight, ...seen] = tasksInSight(reader, "messages.task");
  const where = `WHERE (? IS NULL OR task IN (${WITH_REPLICAS})) AND coalesce(${state} = ?, 1) AND ${inSight}`;
  const task = filter.task ?? null;
  const values: Value[] = [task, task, task, store.now(), filter.state ?? null, ...seen];
  return {
    page: messages.all(store, `${where} ORDER BY number DESC LIMIT ?`, ...values, limit).reverse(),
    total: messages.count(store, where, ...values),
  };
}

/**
 * What the task's workers have been told. What went to several of its replicas is given once, and an agent's word is
 * marked, so that it does not pass for the user's.
 */
export function saidTo(store: Store, task: string, since = 0): string[] {
  const sql = `WHERE task IN (${WITH_REPLICAS}) AND mode != 'notice' AND deliveredAt >= ? ORDER BY number`;
  const said = since === Infinity ? [] : messages.all(store, sql, task, task, since);
  const distinct = new Map(said.map((message) => [ownerIdOf(message.id), message]));
  return [...distinct.values()].map(({ text, sender }) => (sender ? `(From ${sender}, not the user.) ${text}` : text));
}
