import type { Failure } from "./cause.ts";
import type { AgentSpec, Contract } from "./definition.ts";
import type { ProviderFailure } from "./provider.ts";
import type { AttemptKind, Instant } from "./task.ts";

export type TurnEnd =
  | { outcome: "finished"; summary: string }
  /** A command exited with an error, or the turn ran out of time. */
  | { outcome: "failed"; failure: Failure }
  /** Its provider failed; or with no `provider`, the agent did not start. */
  | { outcome: "errored"; message: string; provider?: ProviderFailure }
  | { outcome: "interrupted"; message: string; atCostLimit?: boolean };

export interface Attempt {
  id: number;
  task: string;
  number: number;
  kind: AttemptKind;
  epoch: number;
  agent: AgentSpec;
  /** The agent's own id for the session. */
  session: string | null;
  contract: Contract;
  parent: string;
  packet: string;
  /** For an attempt that continues a session: the packet that takes its place if a new session must take over. */
  handover: string | null;
  turn: TurnEnd | null;
  head: string | null;
  startedAt: Instant;
  /** Null until its work has been collected or given up. */
  endedAt: Instant | null;
}

/** Whether it is a worker's, whose session the next worker's attempt may continue. */
export function isWorkers({ kind }: Pick<Attempt, "kind">): boolean {
  return kind !== "review";
}

/** Whether the turn's work is to be committed. After any other, it stays in the worktree for the next turn. */
export function leavesWork({ outcome }: TurnEnd): boolean {
  return outcome === "finished" || outcome === "failed";
}
