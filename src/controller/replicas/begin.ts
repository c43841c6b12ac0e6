import { AWAITING_REPLICAS, newReplica } from "../../core/replica.ts";
import { agentOf, type Task } from "../../core/task.ts";
import { listOf } from "../../core/text.ts";
import { passMailOn } from "../../store/replica-mail.ts";
import { replicasOf } from "../../store/replicas.ts";
import type { Store } from "../../store/store.ts";
import { tasks } from "../../store/tasks.ts";
import { moveTask } from "../../store/transitions.ts";

/** Stores the replicas of a task that has its parent. It gives up its slot, and they queue in its place. */
export function beginReplicas(store: Store, task: Task): void {
  const first = replicasOf(store, task.id).length + 1;
  const replicas = task.spec.settings.replicas.map((agent, index) => ({
    ...newReplica(task, first + index, agent, store.now()),
    next: { kind: "work", pastCeiling: task.next.pastCeiling } as const,
  }));
  for (const replica of replicas) tasks.insert(store, replica);
  const replication = { replicas: replicas.map(({ id }) => id), choice: null };
  const names = replicas.map((replica) => `${replica.shortId} (${agentOf(replica).name})`);
  const text = `its replicas are ${listOf(names, names.length)}`;
  passMailOn(store, moveTask(store, task, { ...AWAITING_REPLICAS, replication }, text));
}
