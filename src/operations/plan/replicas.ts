import type { Explanation } from "../../core/explain.ts";
import { hasFailed, hasPassed, isUndecided } from "../../core/replica.ts";
import type { Fate } from "../../core/replication.ts";
import { agentOf, type Task, type TaskStatus } from "../../core/task.ts";
import { namesOf } from "../task/names.ts";

export interface ReplicaSummary extends Explanation {
  id: string;
  agent: string;
  /** Its status while its outcome is open, and then that outcome. */
  state: TaskStatus | Fate["kind"];
  head: string | null;
  activity: string | null;
  machine: string | null;
}

export function summariseReplica(
  replica: Task,
  own: Explanation & Pick<ReplicaSummary, "activity" | "machine">,
): ReplicaSummary {
  const { id, head, fate, status } = replica;
  const state = fate?.kind ?? (hasPassed(replica) ? "passed" : hasFailed(replica) ? "failed" : status);
  const { reason, fix, activity, machine } = own;
  return { id, agent: agentOf(replica).name, state, head, activity, machine, reason, fix };
}

/** A task that waits for its replicas needs a person when one of those does. */
export function explainAwaited(replicas: readonly Task[], summaries: readonly ReplicaSummary[]): Explanation {
  const awaited = replicas.filter(isUndecided);
  const names = namesOf(awaited);
  return {
    reason:
      awaited.length === 0
        ? "its replicas have ended"
        : `waits for its replica${awaited.length > 1 ? "s" : ""} ${names}`,
    fix: summaries.find(({ id, fix }) => fix && awaited.some((replica) => replica.id === id))?.fix ?? null,
  };
}
