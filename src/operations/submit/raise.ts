import { TowlineError } from "../../core/errors.ts";
import { oneLine } from "../../core/text.ts";
import type { Budget } from "../../core/usage.ts";
import { parseBudget } from "../../intake/settings/budget.ts";
import { type Field, text } from "../operation.ts";

export const budgetField: Field<string | undefined> = text(
  "New limits, counting what is spent: cost=5, tokens=2M or time=1h",
);

export function readRaise(given: string | undefined): Budget | undefined {
  const budget = given === undefined ? undefined : parseBudget(given);
  if (given === undefined || budget) return budget;
  throw new TowlineError(
    "usage",
    `--budget must be like cost=5, tokens=2M or time=1h, with commas between several, not "${oneLine(given, 60)}".`,
  );
}
