import { type Attempt, isWorkers } from "../../core/attempt.ts";
import type { Task } from "../../core/task.ts";
import { lastAttemptOfSession, lastAttemptsOfSessions } from "../../store/attempts.ts";
import { seesTask } from "../../store/sight.ts";
import type { Store } from "../../store/store.ts";
import type { Context } from "../context.ts";
import { findTask } from "../find.ts";
import { type Field, requiredText } from "../operation.ts";
import { refusal } from "../task/outcome.ts";

export const sessionField: Field<string> = requiredText("A session's id, or a task's for its worker's latest session");

/** The last attempt of the worker's latest session. */
export function currentSessionOf(store: Store, { id }: Task): Attempt | undefined {
  return lastAttemptsOfSessions(store, { task: id }, -1).find(isWorkers);
}

/** A session is known by its last attempt. A task that has had none has no session yet. */
export async function findSession(
  context: Context,
  given: string,
): Promise<{ task: Task; last: Attempt | undefined; isCurrent: boolean }> {
  const { store } = context;
  const found = lastAttemptOfSession(store, given);
  const named = found && seesTask(store, context.identity, found.task) ? found : undefined;
  const task = await findTask(context, named?.task ?? given);
  const current = currentSessionOf(store, task);
  return { task, last: named ?? current, isCurrent: !named || named.id === current?.id };
}

/** For a command that acts on a session, which must not hit the one that replaced it. */
export async function findSessionTask(context: Context, given: string): Promise<Task> {
  const { task, isCurrent } = await findSession(context, given);
  if (!isCurrent) throw refusal(task, "has gone on in another session", `towline session show ${task.id}`);
  return task;
}
