import { groupBy } from "./groups.ts";
import type { AttemptKind, Instant } from "./task.ts";
import type { Counted, Tokens, UsageDelta } from "./usage.ts";

/** All that is known about what one attempt used. */
export interface AttemptUsage {
  id: number;
  plan: string;
  task: string;
  agent: string;
  kind: AttemptKind;
  machine: string | null;
  /** The model that was asked for, if one was. */
  model: string | null;
  /** One sum for each model that reported. */
  reports: UsageDelta[];
  /** Null while the turn runs, or when it ended without saying. */
  counted: Counted | null;
  /** The time that its agent worked, less sleep and waits for a permit. */
  worked: number;
  from: Instant;
  to: Instant;
}

/** `partial` is a lower bound. `unknown` has no value, and is never zero. */
export type Certainty = "exact" | "partial" | "unknown";

export interface Usage {
  attempts: number;
  tokens: { state: Certainty } & { [Kind in keyof Tokens | "total"]: number | null };
  /** In US dollars. */
  cost: { state: Certainty; total: number | null };
  /** The time in which at least one agent was running, and the sum over all agents. In milliseconds. */
  time: { wall: number; agent: number };
}

export const GROUPINGS = ["plan", "task", "agent", "model", "kind", "machine"] as const;
export type Grouping = (typeof GROUPINGS)[number];

export function totalOf({ input, cacheRead, cacheWrite, output }: Tokens): number {
  return input + cacheRead + cacheWrite + output;
}

function certainty(exact: readonly boolean[], anyReport: boolean): Certainty {
  if (exact.every(Boolean)) return "exact";
  return anyReport || exact.some(Boolean) ? "partial" : "unknown";
}

function wallTime(attempts: readonly AttemptUsage[]): number {
  let [total, end] = [0, -Infinity];
  for (const { from, to } of attempts.toSorted((a, b) => a.from - b.from)) {
    total += Math.max(0, to - Math.max(from, end));
    end = Math.max(end, to);
  }
  return total;
}

/** The one projection of usage. Every surface shows what this gives. */
export function projectUsage(attempts: readonly AttemptUsage[]): Usage {
  const reports = attempts.flatMap((attempt) => attempt.reports);
  const tokens = certainty(
    attempts.map(({ counted }) => counted?.tokens === true),
    reports.some((report) => totalOf(report) > 0),
  );
  // A turn that is known to have used no token has cost nothing, whatever its agent can tell.
  const isFree = ({ counted, reports }: AttemptUsage): boolean =>
    counted?.tokens === true && reports.every((report) => totalOf(report) === 0);
  const cost = certainty(
    attempts.map((attempt) => attempt.counted?.cost === true || isFree(attempt)),
    reports.some((report) => report.cost !== null),
  );
  const sum = (state: Certainty, of: (report: UsageDelta) => number): number | null =>
    state === "unknown" ? null : reports.reduce((total, report) => total + of(report), 0);
  const dollars = sum(cost, (report) => report.cost ?? 0);
  return {
    attempts: attempts.length,
    tokens: {
      state: tokens,
      total: sum(tokens, totalOf),
      input: sum(tokens, (report) => report.input),
      cacheRead: sum(tokens, (report) => report.cacheRead),
      cacheWrite: sum(tokens, (report) => report.cacheWrite),
      output: sum(tokens, (report) => report.output),
    },
    cost: { state: cost, total: dollars === null ? null : Math.round(dollars * 1e8) / 1e8 },
    time: { wall: wallTime(attempts), agent: attempts.reduce((total, { worked }) => total + worked, 0) },
  };
}

/** One part for each model of an attempt. Its time goes to the model that it used most, so that none counts twice. */
function splitByModel(attempt: AttemptUsage): AttemptUsage[] {
  const reports = attempt.reports.toSorted((a, b) => totalOf(b) - totalOf(a));
  if (reports.length === 0) return [attempt];
  return reports.map((report, index) => ({
    ...attempt,
    model: report.model ?? attempt.model,
    reports: [report],
    ...(index > 0 && { worked: 0, to: attempt.from }),
  }));
}

export function groupUsage(attempts: readonly AttemptUsage[], by: Grouping): (Usage & { name: string })[] {
  const parts = by === "model" ? attempts.flatMap(splitByModel) : attempts;
  const groups = groupBy(parts, (attempt) => attempt[by] ?? "unknown");
  return [...groups].map(([name, group]) => ({ name, ...projectUsage(group) }));
}
