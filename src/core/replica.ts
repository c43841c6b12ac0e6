import type { Block, Cause } from "./cause.ts";
import type { AgentSpec, TaskSettings } from "./definition.ts";
import { replicaId } from "./replica-id.ts";
import { reviewerFor } from "./reviewer.ts";
import type { Instant, Task, TaskChange, TaskSpec } from "./task.ts";
import { holdsUncollectedWork, isClosed, newTask } from "./task.ts";

// A replica is stored as a task of its own, so its turns, repairs, mail, limits and recovery are those of any task. It
// has no needs and never moves from its parent. It is never delivered, which keeps it out of all that follows delivery.

/** A replica that has passed waits so. A retry then costs nothing. */
export const PASSED = {
  status: "waiting",
  wait: { kind: "choice", until: null },
  next: { kind: "work", none: true },
  interruptions: 0,
} as const satisfies TaskChange;

export const AWAITING_REPLICAS = {
  status: "waiting",
  wait: { kind: "replicas", until: null },
  next: { kind: "work" },
  interruptions: 0,
  retries: null,
} as const satisfies TaskChange;

/** Whether the task's own work, which it has not begun, is to be done by replicas. */
export function wantsReplicas({ spec, replication, head, agent }: Task): boolean {
  return spec.settings.replicas.length > 0 && replication === null && head === null && agent === null;
}

/** A conflict in its parent is resolved first, and once. */
export function isDueReplicas(task: Task): boolean {
  return wantsReplicas(task) && !task.conflict && !holdsUncollectedWork(task);
}

/** Whether it has replicas, and nothing has been chosen from them yet. */
export function isReplicating({ replication }: Task): boolean {
  return replication !== null && replication.choice === null;
}

/** Only the result is reviewed, since a reviewer would otherwise be paid for work that is then left aside. */
export function replicaSpec(spec: TaskSpec, agent: AgentSpec): TaskSpec {
  return { ...spec, settings: { ...spec.settings, agent, replicas: [], synthesis: false, review: false } };
}

export function newReplica(task: Task, number: number, agent: AgentSpec, now: Instant): Task {
  const { plan, base, position, priority, rank, parent, takenOn, retriesOff } = task;
  const names = { shortId: replicaId(task.shortId, number), branch: replicaId(task.branch, number) };
  const spec = replicaSpec(task.spec, agent);
  const replica = newTask({ plan, base, position, priority, rank, spec, issue: null, ...names }, now);
  return { ...replica, status: "ready", replicaOf: task.id, parent, takenOn, retriesOff };
}

/** Who picks among replicas. `review: false` is about the result, and does not leave the choice to chance. */
export function pickerFor(settings: TaskSettings): AgentSpec | null {
  const model = settings.replicas.find(({ kind }) => kind !== "command");
  const review = settings.reviewer || model ? true : settings.review;
  return reviewerFor(model ?? settings.replicas[0] ?? settings.agent, { ...settings, review });
}

/** In these a person has been asked for something, or has stepped in, so the replica's outcome is still open. */
const UNDECIDED: Cause["kind"][] = ["question", "parked", "interrupted", "stopped", "opened", "stray"];

/** Whether it is a replica that its task goes on without. */
export function hasFailed(task: Task): task is Task & { block: Block } {
  return task.replicaOf !== null && task.block !== null && !UNDECIDED.includes(task.block.cause.kind);
}

export function hasPassed({ wait }: Task): boolean {
  return wait?.kind === "choice";
}

export function isUndecided(replica: Task): boolean {
  return !hasPassed(replica) && !hasFailed(replica) && !isClosed(replica.status);
}

export type ReplicaStep =
  | { kind: "wait" }
  | { kind: "fail"; cause: Cause }
  | { kind: "take"; replica: Task; reason: string }
  | { kind: "synthesis"; passed: Task[] }
  | { kind: "pick"; passed: Task[]; picker: AgentSpec };

/** What follows for a task from where its replicas stand. */
export function stepAfter(settings: TaskSettings, replicas: readonly Task[]): ReplicaStep {
  if (replicas.some(isUndecided)) return { kind: "wait" };
  const passed = replicas.filter(hasPassed);
  const [first, second] = passed;
  if (!first) return withNonePassed(replicas.filter(hasFailed));
  if (!second) return { kind: "take", replica: first, reason: "It is the only one that passed." };
  if (settings.synthesis) return { kind: "synthesis", passed };
  const picker = pickerFor(settings);
  return picker
    ? { kind: "pick", passed, picker }
    : {
        kind: "take",
        replica: first,
        reason: "It is the first that passed, and no `reviewer` is set to compare them.",
      };
}

function withNonePassed(failed: readonly (Task & { block: Block })[]): ReplicaStep {
  // Only the task can be built on a mended parent, so it is the one to be blocked by that.
  const blameless = failed.find(({ block }) => block.cause.kind === "inherited");
  if (blameless) return { kind: "take", replica: blameless, reason: "It fails only as its parent does." };
  const failures = failed.map(({ id, block }) => ({ replica: id, cause: block.cause }));
  return { kind: "fail", cause: { kind: "replicas", failures } };
}
