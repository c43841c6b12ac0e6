import { formatDuration } from "../../../../src/core/text.ts";
import type { Span, SpanKind } from "../../../../src/core/timeline/span.ts";
import type { Sum } from "../../../../src/core/timeline/timeline.ts";
import type { Tone } from "../../ui/status.tsx";

const TONES: Partial<Record<SpanKind, Tone>> = {
  work: "info",
  repair: "warn",
  resolve: "warn",
  synthesis: "info",
  review: "violet",
  consult: "accent",
  steer: "accent",
  check: "good",
  baseline: "good",
  combine: "good",
  slot: "accent",
  person: "bad",
  limit: "warn",
  gate: "warn",
};

/** Attempts are filled, checks outlined and waits hatched, so that the three differ by more than colour. */
export function lookOf({ type, kind, failed }: Pick<Span, "type" | "kind" | "failed">): string {
  return `span as-${type} tone-${failed ? "bad" : (TONES[kind] ?? "neutral")}`;
}

export function durationOf(time: number | null): string {
  if (time === null) return "unknown";
  return time > 0 && time < 500 ? "<1s" : formatDuration(time);
}

export const timeOf = ({ time, unmeasured }: Sum): string => `${unmeasured > 0 ? "≥ " : ""}${durationOf(time)}`;

export function clockOf(instant: number, { seconds = true, day = false } = {}): string {
  return new Date(instant).toLocaleString(undefined, {
    ...(day && { month: "short", day: "numeric" }),
    hour: "2-digit",
    minute: "2-digit",
    ...(seconds && { second: "2-digit" }),
    hourCycle: "h23",
  });
}
