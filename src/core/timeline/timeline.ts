import { groupBy } from "../groups.ts";
import { type AttemptUsage, projectUsage, type Usage } from "../projection.ts";
import type { Instant } from "../task.ts";
import type { TimelineFacts } from "./facts.ts";
import { lanesOf, type WholeLane } from "./lanes.ts";
import { type Interval, lengthOf, merged, type Span, type SpanKind } from "./span.ts";

export const MOST_LANES = 1000;
export const MOST_SPANS = 50;

export interface Sum {
  /** In milliseconds. */
  time: number;
  /** How many spans have no known end. With any, `time` is a lower bound. */
  unmeasured: number;
  /** Null where no agent ran. */
  usage: Usage | null;
}

/** Its sum is of its attempts and checks, cut or not. */
export interface Lane extends Pick<WholeLane, "id" | "of" | "spans">, Sum {
  /** How many earlier spans are left out. */
  cut: number;
}

export interface Total extends Pick<Span, "type" | "kind">, Sum {
  count: number;
}

export interface Timeline {
  /** Null until there is a span. */
  range: Interval | null;
  /** The time in which any attempt or check ran. */
  running: number;
  /** Longest first. They count what is cut, too. */
  totals: Total[];
  lanes: Lane[];
  /** How many lanes are left out. Those are the ones that took the least time. */
  cut: number;
}

const isActive = ({ type }: Span): boolean => type !== "wait";

function sumOf(spans: readonly Span[], usage: readonly AttemptUsage[]): Sum {
  return {
    time: spans.reduce((total, { time }) => total + (time ?? 0), 0),
    unmeasured: spans.filter(({ time }) => time === null).length,
    usage: usage.length > 0 ? projectUsage(usage) : null,
  };
}

export function timelineOf(facts: TimelineFacts, now: Instant): Timeline {
  const whole = lanesOf(facts, now);
  const spans = whole.flatMap((lane) => lane.spans);
  const lanes = whole.map(({ id, of, spans, usage }): Lane => {
    const cut = Math.max(0, spans.length - MOST_SPANS);
    return { id, of, ...sumOf(spans.filter(isActive), usage), spans: spans.slice(cut), cut };
  });
  const kept = new Set(lanes.toSorted((a, b) => b.time - a.time).slice(0, MOST_LANES));
  const usage = groupBy(facts.usage, ({ kind }): SpanKind => kind);
  const totals = [...groupBy(spans, ({ kind }) => kind)].map(
    ([kind, some]): Total => ({
      type: some[0]?.type ?? "wait",
      kind,
      count: some.length,
      ...sumOf(some, usage.get(kind) ?? []),
    }),
  );
  return {
    range: merged(spans, Infinity)[0] ?? null,
    running: lengthOf(merged(spans.filter(isActive))),
    totals: totals.sort((a, b) => b.time - a.time),
    lanes: lanes.filter((lane) => kept.has(lane)),
    cut: lanes.length - kept.size,
  };
}
