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

export type OpenCall = Pulse["open"][number];

/** The part of a journal that makes the pulse. */
export type PulseEvent =
  /** An older host reports no calls, and its silence must not pass for the agent's. */
  | { type: "pulse-began" }
  | { type: "call-began"; id: string; label: string }
  | { type: "call-ended"; id: string }
  | { type: "call-state"; id: string; state: OpenCall["state"] }
  /** A command agent has printed something new. */
  | { type: "call-output" }
  | { type: "repeated"; run: Pulse["repeated"] }
  | ({ type: "exited" } & Omit<NonNullable<Pulse["exit"]>, "at">);

/** Why Towline ended an agent's process. */
export type KillReason =
  "stopped" | "interrupted" | "timed out" | "out of budget" | "parked and lingering" | "host error";

export const PULSE_EVENTS: readonly PulseEvent["type"][] = [
  "pulse-began",
  "call-began",
  "call-ended",
  "call-state",
  "call-output",
  "repeated",
  "exited",
];

const MOST_OPEN = 20;

export function isPulseEvent(event: { type: string }): event is PulseEvent {
  return PULSE_EVENTS.some((type) => type === event.type);
}

/** Calls that nobody waits for must not crowd out one that explains a silence. */
function bounded(open: OpenCall[]): OpenCall[] {
  if (open.length <= MOST_OPEN) return open;
  const dropped = open.find(({ state }) => state !== "running") ?? open.at(-1);
  return open.filter((call) => call !== dropped);
}

export function pulseAfter(pulse: Pulse | undefined, event: PulseEvent, at: Instant): Pulse | undefined {
  if (event.type === "pulse-began")
    return { since: at, lastActiveAt: null, calls: 0, open: [], repeated: null, exit: null };
  // A process that only reads a session back has no turn.
  if (!pulse) return undefined;
  switch (event.type) {
    case "call-began": {
      const call: OpenCall = { id: event.id, label: event.label, startedAt: at, state: "running" };
      return { ...pulse, lastActiveAt: at, calls: pulse.calls + 1, open: bounded([...pulse.open, call]) };
    }
    case "call-ended":
      return { ...pulse, lastActiveAt: at, open: pulse.open.filter(({ id }) => id !== event.id) };
    case "call-state":
      return {
        ...pulse,
        open: pulse.open.map((call) => (call.id === event.id ? { ...call, state: event.state } : call)),
      };
    case "call-output":
      return { ...pulse, lastActiveAt: at };
    case "repeated":
      return { ...pulse, repeated: event.run };
    case "exited": {
      const { code, signal, lastLine, killed } = event;
      return { ...pulse, exit: { code, signal, lastLine, killed, at } };
    }
  }
}
