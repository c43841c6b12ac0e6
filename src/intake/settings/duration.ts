import { parsed, type Reader } from "../values.ts";

const UNITS: [RegExp, number][] = [
  [/^ms$/, 1],
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(h|hrs?|hours?)$/, 3_600_000],
  [/^(d|days?)$/, 86_400_000],
];

/** Node's timers fire at once when asked to wait longer than 24.8 days. */
const LONGEST = 24 * 86_400_000;

/** In milliseconds. A bare number is seconds. */
export function parseDuration(text: string, longest = LONGEST): number | undefined {
  const compact = text.toLowerCase().replace(/^[\d.]+$/, "$&s");
  let total = 0;
  let read = 0;
  for (const [part, amount, unit = ""] of compact.matchAll(/(\d+(?:\.\d+)?) *([a-z]+) */gy)) {
    total += Number(amount) * (UNITS.find(([name]) => name.test(unit))?.[1] ?? Number.NaN);
    read += part.length;
  }
  return read === compact.length && total >= 1 && total <= longest ? Math.round(total) : undefined;
}

export const readDuration: Reader<number> = parsed(
  "a time above zero and up to 24 days",
  (text) => parseDuration(text),
  () => "Write it as 90s, 10m, 1h30m or a number of seconds.",
);
