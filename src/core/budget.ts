import { formatDuration, grouped } from "./text.ts";
import type { Budget } from "./usage.ts";

export type Spent = { [Kind in keyof Budget]: number };

export const NO_BUDGET: Budget = { cost: null, tokens: null, time: null };
export const BUDGET_KINDS = ["cost", "tokens", "time"] as const;

export interface Overrun {
  kind: keyof Budget;
  limit: number;
  spent: number;
}

export function isLimited(budget: Budget): boolean {
  return BUDGET_KINDS.some((kind) => budget[kind] !== null);
}

/** Each limit that `raised` has takes the place of the written one. */
export function withRaise(written: Budget, raised: Budget | null): Budget {
  return {
    cost: raised?.cost ?? written.cost,
    tokens: raised?.tokens ?? written.tokens,
    time: raised?.time ?? written.time,
  };
}

export function overrunOf(budget: Budget, spent: Spent): Overrun | undefined {
  return BUDGET_KINDS.flatMap((kind) => {
    const limit = budget[kind];
    return limit !== null && spent[kind] >= limit ? { kind, limit, spent: spent[kind] } : [];
  })[0];
}

export function formatCost(dollars: number): string {
  return `$${dollars.toFixed(dollars > 0 && dollars < 0.1 ? 4 : 2)}`;
}

function formatAmount(kind: keyof Budget, amount: number): string {
  if (kind === "tokens") return `${grouped(amount)} tokens`;
  return kind === "cost" ? formatCost(amount) : formatDuration(amount);
}

export function describeOverrun({ kind, limit, spent }: Overrun): string {
  return `budget of ${formatAmount(kind, limit)} is spent (${formatAmount(kind, spent)} used)`;
}

/** The flag that grants the same budget again, on top of what is spent. */
export function raiseFlag({ kind, limit, spent }: Overrun): string {
  const total = limit + spent;
  const amount =
    kind === "cost" ? Math.ceil(total * 100) / 100 : kind === "time" ? `${Math.ceil(total / 1000)}s` : total;
  return `--budget ${kind}=${amount}`;
}
