import type { Evidence, GuardFinding, JobResult } from "../core/evidence.ts";
import { reviewerOf } from "../core/reviewer.ts";
import type { Task } from "../core/task.ts";
import { hashOf } from "../system/hash.ts";
import { attemptsOf } from "./attempts.ts";
import { saidTo } from "./messages.ts";
import type { Store } from "./store.ts";
import { Table } from "./table.ts";

export const evidence = new Table<Evidence>("evidence", ["jobs", "guards", "review", "acceptance"]);

/** The last result of a command, under a hash of the tree and the environment that it ran in. */
export interface KeptResult {
  id: string;
  plan: string;
  /** The task that it ran for. */
  task: string;
  job: JobResult;
}

export const results = new Table<KeptResult>("results", ["job"]);

export function keepResult(store: Store, result: KeptResult): void {
  store.run("DELETE FROM results WHERE id = ?", result.id);
  results.insert(store, result);
}

export function recordEvidence(
  store: Store,
  task: Task,
  found: Pick<Evidence, "verdict" | "jobs" | "guards" | "review" | "diffHash" | "acceptance">,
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

/** The task's last review, of whatever commit. */
export function lastReview(store: Store, task: string): Evidence["review"] {
  return evidence.first(store, "WHERE task = ? AND review IS NOT NULL ORDER BY id DESC", task)?.review ?? null;
}

/**
 * What the user has passed the task in spite of, since it last started over. A restack must not have a worker undo that.
 * A secret or a missing test looks like any other, so those hold only until a worker has been at the task again.
 */
export function acceptedFindings(store: Store, task: Task): GuardFinding[] {
  const own = attemptsOf(store, task.id).filter(({ epoch }) => epoch === task.epoch);
  const lastWork = own.findLast(({ kind }) => kind === "work" || kind === "repair")?.startedAt ?? 0;
  return evidence
    .all(store, "WHERE task = ? AND verdict = 'accepted' AND at >= ?", task.id, own[0]?.startedAt ?? 0)
    .flatMap(
      ({ guards, at }) =>
        guards?.filter(({ kind }) => at >= lastWork || (kind !== "secret" && kind !== "tests-fewer")) ?? [],
    );
}

/**
 * The review that the task's commit has had. Asking again would be a second throw of the dice, unless
 * the user has spoken since.
 */
export function standingReview(store: Store, task: Task): Evidence["review"] {
  const { review } = currentEvidence(store, task) ?? {};
  if (!review || review.by !== reviewerOf(task)?.name) return null;
  const since = attemptsOf(store, task.id).find(({ number }) => number === review.attempt)?.startedAt;
  return saidTo(store, task.id, since).length > 0 ? null : review;
}

/** The last few commits, other than `head`, that the task has been passed at. */
export function earlierDeliveries(store: Store, task: string, head: string | null): { parent: string; head: string }[] {
  const sql = `SELECT parent, head FROM evidence WHERE task = ? AND head NOT IN (?, parent)
    AND verdict NOT IN ('failed', 'pending') GROUP BY parent, head ORDER BY max(id) DESC LIMIT 5`;
  return store.all(sql, task, head);
}
