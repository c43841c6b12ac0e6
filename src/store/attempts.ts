import type { Attempt, Evidence } from "../core/attempt.ts";
import { agentOf, type Task } from "../core/task.ts";
import { hashOf } from "../system/hash.ts";
import type { Store } from "./store.ts";
import { Table } from "./table.ts";

export const attempts = new Table<Attempt>("attempts", ["agent", "contract", "turn"]);
const evidence = new Table<Evidence>("evidence", ["jobs", "acceptance"]);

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
  const sql = "WHERE task = ? AND epoch = ? AND agent ->> '$.name' != ? ORDER BY number DESC";
  const last = attempts.first(store, sql, task.id, task.epoch, BY_HAND);
  const { name, kind } = agentOf(task);
  return last?.agent.name === name && last.agent.kind === kind && !task.next.newSession ? last.session : null;
}

/** What the task's workers said at the end of each turn, since the last usually tells only of a repair. */
export function closingSummary(store: Store, task: Task): string {
  const said = attemptsOf(store, task.id).flatMap(({ epoch, turn }) =>
    epoch === task.epoch && turn?.outcome === "finished" && turn.summary ? [turn.summary] : [],
  );
  return [...new Set(said)].join("\n\n");
}

/** Takes back an attempt whose agent was never started. */
export function withdrawAttempt(store: Store, attempt: Attempt): void {
  store.run("DELETE FROM attempts WHERE id = ?", attempt.id);
  store.run("UPDATE tasks SET attempts = attempts - 1 WHERE id = ?", attempt.task);
}

export function recordEvidence(
  store: Store,
  task: Task,
  found: Pick<Evidence, "verdict" | "jobs" | "diffHash" | "acceptance">,
): void {
  if (!task.head || !task.parent) throw new Error(`${task.id} has no commit for evidence to be about`);
  const binding = { task: task.id, head: task.head, parent: task.parent, contractHash: hashOf(task.spec.contract) };
  evidence.insert(store, { ...binding, ...found, at: store.now() });
}

/** The newest evidence about the task's present head, parent and contract. Any other is void. */
export function currentEvidence(store: Store, task: Task): Evidence | undefined {
  if (!task.head) return undefined;
  const sql = "WHERE task = ? AND head = ? AND parent = ? AND contractHash = ? ORDER BY id DESC";
  return evidence.first(store, sql, task.id, task.head, task.parent, hashOf(task.spec.contract));
}

/** The last attempt of each session, newest first. An attempt with no session stands for one of its own. */
export function lastAttemptsOfSessions(
  store: Store,
  { plan, task }: { plan?: string; task?: string },
  limit: number,
): Attempt[] {
  const sql = `WHERE id IN (SELECT max(attempts.id) FROM attempts JOIN tasks ON tasks.id = task
      WHERE coalesce(plan = ?, 1) AND coalesce(task = ?, 1) AND attempts.agent ->> '$.name' != ?
      GROUP BY task, coalesce(session, attempts.id)) ORDER BY id DESC LIMIT ?`;
  return attempts.all(store, sql, plan ?? null, task ?? null, BY_HAND, limit);
}

export function lastAttemptOfSession(store: Store, session: string): Attempt | undefined {
  return attempts.first(
    store,
    "WHERE session = ? OR (session IS NULL AND task || '#' || number = ?) ORDER BY id DESC",
    session,
    session,
  );
}
