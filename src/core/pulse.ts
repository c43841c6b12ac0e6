import type { Instant } from "./task.ts";

/** What a turn's agent has been seen to do. */
export interface Pulse {
  /** When the turn started. */
  since: Instant;
  /** When a tool call last began or ended. Text, thinking, usage reports and progress pings are not activity. Null before the first. */
  lastActiveAt: Instant | null;
  calls: number;
  /** Begun and with no result yet, oldest first; at most 20. They stay here when the turn stops without ending them. */
  open: { id: string; label: string; startedAt: Instant; state: "running" | "denied" | "overtaken" }[];
  /** The latest run of the same call (same tool and same input), two or more, during which the worktree's content did not change. */
  repeated: { label: string; count: number; since: Instant } | null;
  /** Once the agent's process has gone. `killed` is why Towline ended it or made it end (stopped, interrupted, timed out, parked and lingering, …), also when it then exited with 0; null if it went by itself or in the ordinary way after its turn. */
  exit: { code: number | null; signal: string | null; lastLine: string; killed: string | null; at: Instant } | null;
}
