import { formatCost } from "../../../src/core/budget.ts";
import type { Certainty, Usage } from "../../../src/core/projection.ts";
import { formatDuration } from "../../../src/core/text.ts";

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

function figure(
  { state, total }: { state: Certainty; total: number | null },
  format: (value: number) => string,
): string {
  return total === null ? "unknown" : `${state === "partial" ? "≥ " : ""}${format(total)}`;
}

export const costOf = ({ cost }: Usage): string => figure(cost, formatCost);
export const tokensOf = ({ tokens }: Usage): string => figure(tokens, COMPACT.format);

export function usageRows(usage: Usage): [string, string][] {
  return [
    ["Cost", costOf(usage)],
    ["Tokens", tokensOf(usage)],
    ["Agent time", formatDuration(usage.time.agent)],
  ];
}
