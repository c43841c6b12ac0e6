import { groupBy } from "../groups.ts";
import type { Instant } from "../task.ts";
import { plural } from "../text.ts";
import type { Thresholds } from "../thresholds.ts";
import type { Timing } from "../timing.ts";
import { TIMINGS_KEPT } from "../timing.ts";
import type { Finding } from "./finding.ts";
import { homeFinding } from "./finding.ts";

const seconds = (milliseconds: number): string => `${(milliseconds / 1000).toFixed(milliseconds < 1000 ? 3 : 1)} s`;

export function slowPaths(timings: readonly Timing[], { slowTypical, slowest }: Thresholds, now: Instant): Finding[] {
  const recent = timings.filter(({ at }) => now - at < TIMINGS_KEPT);
  return [...groupBy(recent, ({ operation }) => operation)].flatMap(([operation, calls]) => {
    const durations = calls.map(({ duration }) => duration).sort((a, b) => a - b);
    const [typical = 0, longest = 0] = [durations[Math.ceil(durations.length * 0.95) - 1], durations.at(-1)];
    if (typical <= slowTypical && longest <= slowest) return [];
    return homeFinding("slow-path", operation, {
      since: calls.find(({ duration }) => duration >= typical)?.at ?? null,
      evidence: `${plural(calls.length, "call")} in the last hour. The 95th percentile took ${seconds(typical)}, and the slowest ${seconds(longest)}.`,
      meaning: null,
      waiting: "Nothing is stuck on it. `towline doctor` checks the machine.",
    });
  });
}
