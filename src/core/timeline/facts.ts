import type { TaskGate } from "../gate.ts";
import type { AttemptUsage } from "../projection.ts";
import type { AttemptKind, Edge, Instant, Task } from "../task.ts";
import type { CheckKind } from "./span.ts";

export type TimedTask = Pick<
  Task,
  "id" | "status" | "since" | "createdAt" | "held" | "wait" | "awaitsBase" | "replicaOf"
>;

/** An attempt, or one host's run of checks. */
export interface Activity {
  /** Null for the plan's own checks. */
  task: string | null;
  kind: AttemptKind | CheckKind;
  from: Instant;
  /** Null while it runs, and when its host left no word. */
  to: Instant | null;
  open: boolean;
  failure: string | null;
  machine: string;
  attempt: { id: number; number: number; agent: string } | null;
}

/** A line of a task's history. `kind` is a status, `note`, or `warning` for a replica that has failed. */
export interface Mark {
  task: string;
  kind: string;
  text: string;
  at: Instant;
}

/** All that the store knows of where a plan's time went. Lists are oldest first. */
export interface TimelineFacts {
  plan: string;
  /** With their replicas, and the task of the lead's seat. */
  tasks: TimedTask[];
  edges: Edge[];
  gates: TaskGate[];
  activities: Activity[];
  marks: Mark[];
  /** `to` is null for one that was never answered. */
  permits: { task: string; text: string; from: Instant; to: Instant | null }[];
  usage: AttemptUsage[];
}
