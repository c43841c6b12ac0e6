import { edited, retried } from "../../core/decide.ts";
import { AWAITING_REPLICAS, hasFailed, isReplicating } from "../../core/replica.ts";
import type { Difference } from "../../core/revision.ts";
import { hasStarted, isClosed, type Task } from "../../core/task.ts";
import { withdrawQuestions } from "../../store/questions.ts";
import { redirectTask, startTaskOver } from "../../store/redirect.ts";
import { openReplicasOf, ownerOf } from "../../store/replicas.ts";
import type { Store } from "../../store/store.ts";
import { moveTask } from "../../store/transitions.ts";
import { namesOf } from "./names.ts";
import { refusal } from "./outcome.ts";

/** For what only a task of the plan can be asked. `command` is given that task's id. */
export function refuseReplica(task: Task | undefined, command: (id: string) => string): void {
  if (task?.replicaOf)
    throw refusal(task, `is a replica of ${task.replicaOf}, and goes with it`, command(task.replicaOf));
}

/** For a command that would set a replica to work. */
export function refuseIfOwnerCancelled(store: Store, task: Task): void {
  const { id, status } = ownerOf(store, task);
  if (id !== task.id && status === "cancelled")
    throw refusal(task, `is a replica of ${id}, which is cancelled`, `towline task retry ${id}`);
}

/** Retries a task by way of its replicas. Undefined when it is not they that are in its way. */
export function retryReplicas(store: Store, task: Task, differences: readonly Difference[]): string | undefined {
  if (!isReplicating(task)) return undefined;
  const replicas = openReplicasOf(store, task);
  if (differences.length > 0) return editReplicas(store, task, replicas, differences);
  if (task.status !== "cancelled" && task.wait?.kind !== "replicas" && task.block?.cause.kind !== "replicas")
    return undefined;
  // One that the user has cancelled stays so, for as long as the task can do without it.
  const due = replicas.filter((each) => hasFailed(each) || (each.status === "cancelled" && !task.wait));
  if (due.length === 0)
    throw refusal(
      task,
      "waits for its replicas, and none has failed; retry one by its own id, or start over with --fresh",
    );
  for (const replica of due) moveTask(store, replica, retried(replica), "It is retried.");
  withdrawQuestions(store, task.id);
  moveTask(store, task, AWAITING_REPLICAS, "It is retried.");
  return `${task.id} will be tried again, by ${namesOf(due, Infinity)}.`;
}

function editReplicas(store: Store, task: Task, replicas: Task[], differences: readonly Difference[]): string {
  const listed = task.spec.settings.replicas.map(({ name }) => name);
  const keys = differences.map(({ key }) => key);
  if (keys.includes("replicas") && listed.join() !== replicas.map(({ spec }) => spec.settings.agent.name).join()) {
    startTaskOver(store, task, "It has other replicas now, and starts over.");
    return `${task.id} has other replicas now, and starts over. The work of ${namesOf(replicas, Infinity)} is kept.`;
  }
  const due = replicas.filter(({ status }) => !isClosed(status) || !task.wait);
  for (const replica of due.filter((each) => hasStarted(each) || each.status !== "ready")) {
    withdrawQuestions(store, replica.id);
    redirectTask(store, replica, edited(replica, keys), "It was edited.");
  }
  redirectTask(store, task, AWAITING_REPLICAS, "It was edited.");
  return `The replicas of ${task.id}, ${namesOf(due, Infinity)}, go on from their work, as edited.`;
}
