import type { Usage } from "../projection.ts";
import type { AttemptKind, Instant } from "../task.ts";

export type CheckKind = "check" | "baseline" | "combine";
export type WaitKind =
  "base" | "needs" | "gate" | "slot" | "person" | "limit" | "parked" | "replicas" | "delivery" | "idle";
export type SpanKind = AttemptKind | CheckKind | WaitKind;

export interface Interval {
  from: Instant;
  to: Instant;
}

export interface Span extends Interval {
  type: "attempt" | "check" | "wait";
  kind: SpanKind;
  /** It goes on, and `to` is the time of reading. */
  open: boolean;
  /** In milliseconds, less an attempt's waits for a permit. Null when its end is not known; `to` is then `from`. */
  time: number | null;
  /** What failed, or what was waited for. */
  reason: string | null;
  failed?: boolean;
  /** Where an attempt or a check ran. */
  machine?: string;
  attempt?: { number: number; agent: string; usage: Usage };
}

export const SPAN_NAMES: Record<SpanKind, string> = {
  work: "Work",
  repair: "Repair",
  resolve: "Resolve",
  synthesis: "Synthesis",
  review: "Review",
  consult: "Drafting",
  steer: "Steering",
  check: "Checks",
  baseline: "Checks on the base",
  combine: "Checks together",
  base: "For the base",
  needs: "For needs",
  gate: "For a gate",
  slot: "For a slot",
  person: "For a person",
  limit: "For a limit",
  parked: "Parked",
  replicas: "For replicas",
  delivery: "For delivery",
  idle: "Plan at rest",
};

/** In order, and with none that overlap or lie within `slack` of each other. */
export function merged(intervals: readonly Interval[], slack = 0): Interval[] {
  const result: Interval[] = [];
  for (const { from, to } of intervals.toSorted((a, b) => a.from - b.from)) {
    const last = result.at(-1);
    if (last && from <= last.to + slack) last.to = Math.max(last.to, to);
    else result.push({ from, to });
  }
  return result;
}

/** The parts of `whole` that `taken`, which is merged, leaves free. */
export function gapsIn(whole: Interval, taken: readonly Interval[]): Interval[] {
  const gaps: Interval[] = [];
  let from = whole.from;
  for (const each of taken) {
    if (each.from >= whole.to) break;
    if (each.from > from) gaps.push({ from, to: each.from });
    from = Math.max(from, each.to);
  }
  return from < whole.to ? [...gaps, { from, to: whole.to }] : gaps;
}

export function lengthOf(intervals: readonly Interval[]): number {
  return intervals.reduce((total, { from, to }) => total + to - from, 0);
}
