import type { AgentSpec } from "./definition.ts";

/** The replicas that a task has had since it last started over. */
export interface Replication {
  /** Full ids. */
  replicas: string[];
  /** Null until they have all come to an end, and something is made of them. */
  choice: Choice | null;
}

export type Choice =
  /** `by` is the reviewer, where one was asked. */
  | { kind: "pick"; replica: string; agent: AgentSpec; by: string | null; reason: string }
  | { kind: "synthesis"; replicas: string[] }
  /** The task has gone on without them. */
  | { kind: "none" };

/** What became of a replica. It is final. */
export interface Fate {
  kind: "picked" | "combined" | "passed" | "failed" | "dropped";
  reason: string;
}
