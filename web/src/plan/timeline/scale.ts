import { gapsIn, type Interval, lengthOf, merged } from "../../../../src/core/timeline/span.ts";

/** Places on the axis run from 0 to 1. */
export interface Scale {
  placeOf(instant: number): number;
  instantAt(place: number): number;
  /** The stretches that are drawn shorter than they were. */
  folds: Interval[];
}

const SHORTEST_FOLD = 60_000;
/** Of the time in which something ran. */
const [FOLDED_FROM, FOLDED_TO] = [0.5, 0.12];

/** Folds the long stretches in which nothing ran. A night's wait for a person would otherwise leave the work no room. */
export function scaleOf(range: Interval, active: readonly Interval[]): Scale {
  const busy = merged(active);
  const running = lengthOf(busy);
  const folds = gapsIn(range, busy).filter(
    ({ from, to }) => running > 0 && to - from > Math.max(SHORTEST_FOLD, running * FOLDED_FROM),
  );
  const kept = gapsIn(range, folds).map((part) => ({ ...part, width: part.to - part.from }));
  const parts = [...kept, ...folds.map((fold) => ({ ...fold, width: running * FOLDED_TO }))].sort(
    (a, b) => a.from - b.from,
  );
  const whole = parts.reduce((total, { width }) => total + width, 0) || 1;
  const share = (value: number): number => Math.max(0, Math.min(1, value));
  return {
    folds,
    placeOf: (instant) =>
      parts.reduce((total, { from, to, width }) => total + share((instant - from) / (to - from)) * width, 0) / whole,
    instantAt(place) {
      let left = place * whole;
      for (const { from, to, width } of parts) {
        if (left <= width) return from + (left / width) * (to - from);
        left -= width;
      }
      return range.to;
    },
  };
}
