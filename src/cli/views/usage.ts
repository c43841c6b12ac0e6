import { formatCost } from "../../core/budget.ts";
import { formatTime } from "../../core/clock-time.ts";
import type { Certainty, Usage } from "../../core/projection.ts";
import { formatDuration, grouped, plural } from "../../core/text.ts";
import type { UsageReport } from "../../operations/usage.ts";
import { headed, labelled, paint } from "../layout.ts";

export function figure(state: Certainty, value: number | null, format: (value: number) => string): string {
  return value === null ? "unknown" : `${state === "partial" ? "≥ " : ""}${format(value)}`;
}

export function describeUsage({ tokens, cost, time }: Usage): string {
  const used = tokens.total === null ? "tokens unknown" : `${figure(tokens.state, tokens.total, grouped)} tokens`;
  return `${used}, ${cost.total === null ? "cost unknown" : figure(cost.state, cost.total, formatCost)}, ${formatDuration(time.agent)} of agent time`;
}

function row(name: string, { attempts, tokens, cost, time }: Usage): string[] {
  const count = (value: number | null): string => figure(tokens.state, value, grouped);
  const cached = tokens.cacheRead === null ? null : tokens.cacheRead + (tokens.cacheWrite ?? 0);
  return [
    `  ${name}`,
    String(attempts),
    count(tokens.total),
    count(tokens.input),
    count(cached),
    count(tokens.output),
    figure(cost.state, cost.total, formatCost),
    formatDuration(time.agent),
    formatDuration(time.wall),
  ];
}

export function accountLines(
  { id, windows, extraUsage, closed, throttled, reportedAt }: UsageReport["accounts"][number],
  now: number,
): string[] {
  const limits = windows.map(({ name, usedPercent, resetsAt }) => [
    name,
    `${usedPercent === null ? "use unknown" : `${Math.round(usedPercent)}% used`}${resetsAt ? `, resets at ${formatTime(resetsAt, now)}` : ""}`,
  ]);
  return [
    "",
    `${paint("bold", id)}${reportedAt ? `, as of ${formatTime(reportedAt, now)}` : ""}`,
    ...labelled([
      ...(limits.length > 0 ? limits : [["limits", "unknown"]]),
      ["extra usage", extraUsage ?? "unknown"],
      ["throttled", throttled && "yes"],
      ...closed.map((why) => ["closed", why]),
    ]),
  ];
}

export function usageView({ total, by, accounts, at }: UsageReport): string[] {
  const rows = Object.entries(by).flatMap(([grouping, { groups, count }]) => [
    [paint("bold", `By ${grouping}`)],
    ...groups.map((group) => row(group.name, group)),
    ...(count > groups.length ? [[`  ${plural(count - groups.length, "other")}: use --limit`]] : []),
  ]);
  const header = ["", "ATTEMPTS", "TOKENS", "INPUT", "CACHED", "OUTPUT", "COST", "AGENT TIME", "WALL TIME"];
  const isPartial = total.tokens.state === "partial" || total.cost.state === "partial";
  return [
    ...(total.attempts === 0
      ? ["No agent has run, so nothing was used."]
      : headed(header, [...rows, [paint("bold", "Total"), ...row("", total).slice(1)]])),
    ...(isPartial ? ["", "≥ marks a partial figure: a turn is running, was cut off, or its agent does not tell."] : []),
    ...accounts.flatMap((account) => accountLines(account, at)),
  ];
}
