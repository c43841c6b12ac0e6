import type { Attempt } from "../core/attempt.ts";
import { type Identity, USER } from "../core/identity.ts";
import { agentOf, type Task } from "../core/task.ts";
import { tasksInSight } from "./sight.ts";
import type { Store } from "./store.ts";
import { Table } from "./table.ts";

export const attempts = new Table<Attempt>("attempts", ["agent", "contract", "turn"]);

export function attemptsOf(store: Store, task: string): Attempt[] {
  return attempts.all(store, "WHERE task = ? ORDER BY number", task);
}

export function openAttempt(store: Store, task: string): Attempt | undefined {
  return attempts.first(store, "WHERE task = ? AND endedAt IS NULL", task);
}

/** The name on an attempt that the user made by hand. */
export const BY_HAND = "by hand";

/** The session that the task's next attempt continues: the last in this worktree, unless another agent has been since. */
export function sessionToResume(store: Store, task: Task): string | null {
  const sql = "WHERE task = ? AND epoch = ? AND kind != 'review' AND agent ->> '$.name' != ? ORDER BY number DESC";
  const last = attempts.first(store, sql, task.id, task.epoch, BY_HAND);
  const { name, kind } = agentOf(task);
  return last?.agent.name === name && last.agent.kind === kind && !task.next.newSession ? last.session : null;
}

/** What the task's workers said at the end of each turn, since the last usually tells only of a repair. */
export function closingSummary(store: Store, task: Task): string {
  const said = attemptsOf(store, task.id).flatMap(({ epoch, kind, turn }) =>
    epoch === task.epoch && kind !== "review" && turn?.outcome === "finished" && turn.summary ? [turn.summary] : [],
  );
  return [...new Set(said)].join("\n\n");
}

/** Takes back an attempt whose agent was never started. */
export function withdrawAttempt(store: Store, attempt: Attempt): void {
  store.run("DELETE FROM attempts WHERE id = ?", attempt.id);
  store.run("UPDATE tasks SET attempts = attempts - 1 WHERE id = ?", attempt.task);
}

/** The last attempt of each session, newest first. An attempt with no session stands for one of its own. */
export function lastAttemptsOfSessions(
  store: Store,
  { plan, task, reader = USER }: { plan?: string; task?: string; reader?: Identity },
  limit: number,
): Attempt[] {
  const [inSight, ...seen] = tasksInSight(reader, "attempts.task");
  const sql = `WHERE id IN (SELECT max(attempts.id) FROM attempts JOIN tasks ON tasks.id = task
      WHERE coalesce(plan = ?, 1) AND coalesce(task = ?, 1) AND attempts.agent ->> '$.name' != ? AND ${inSight}
      GROUP BY task, coalesce(session, attempts.id)) ORDER BY id DESC LIMIT ?`;
  return attempts.all(store, sql, plan ?? null, task ?? null, BY_HAND, ...seen, limit);
}

export function lastAttemptOfSession(store: Store, session: string): Attempt | undefined {
  return attempts.first(
    store,
    "WHERE session = ? OR (session IS NULL AND task || '#' || number = ?) ORDER BY id DESC",
    session,
    session,
  );
}
