import { isReplicating, replicaSpec } from "../core/replica.ts";
import { replicaNumberOf } from "../core/replica-id.ts";
import type { Candidate } from "../core/replica-packet.ts";
import { commitsOf } from "../core/stack.ts";
import type { Task } from "../core/task.ts";
import { closingSummary } from "./attempts.ts";
import type { Store } from "./store.ts";
import { tasks } from "./tasks.ts";

/** All that the task has ever had, oldest first. */
export function replicasOf(store: Store, task: string): Task[] {
  return tasks.all(store, "WHERE replicaOf = ? ORDER BY rowid", task);
}

/** Those that it has had since it last started over. */
export function currentReplicasOf(store: Store, { replication }: Task): Task[] {
  return replication?.replicas.map((id) => tasks.get(store, id)) ?? [];
}

/** Those that something may still be chosen from. */
export function openReplicasOf(store: Store, task: Task): Task[] {
  return isReplicating(task) ? currentReplicasOf(store, task) : [];
}

export function withReplicas(store: Store, some: readonly Task[]): Task[] {
  return some.flatMap((task) => [task, ...replicasOf(store, task.id)]);
}

/** A replica's task, or any other task itself. */
export function ownerOf(store: Store, task: Task): Task {
  return task.replicaOf === null ? task : tasks.get(store, task.replicaOf);
}

export function replicatingTasks(store: Store, plan: string): Task[] {
  const sql = `INDEXED BY tasks_replicating WHERE plan = ? AND replication IS NOT NULL AND replication ->> '$.choice' IS NULL
    AND status NOT IN ('cancelled', 'archived')`;
  return tasks.all(store, sql, plan);
}

/** Gives a task's replicas what its plan now says of it. One whose agent is no longer listed keeps that. */
export function syncReplicas(store: Store, task: Task): void {
  const { spec, priority } = task;
  for (const replica of openReplicasOf(store, task)) {
    const own = replica.spec.settings.agent;
    const agent = spec.settings.replicas.find(({ name }) => name === own.name) ?? own;
    tasks.update(store, replica.id, { spec: replicaSpec(spec, agent), priority });
  }
}

export function holdReplicas(store: Store, task: Task, held: boolean): void {
  for (const { id } of openReplicasOf(store, task)) tasks.update(store, id, { held });
}

export function candidateOf(store: Store, replica: Task): Candidate {
  const { id, changes } = replica;
  return { number: replicaNumberOf(id), ...commitsOf(replica), changes, summary: closingSummary(store, replica) };
}

/** What the task's worker is to combine. Once it has made something of them, that is what it goes on from. */
export function candidatesToCombine(store: Store, { replication, changes, conflict }: Task): Candidate[] {
  if (replication?.choice?.kind !== "synthesis" || changes?.total || conflict) return [];
  return replication.choice.replicas.map((id) => candidateOf(store, tasks.get(store, id)));
}
