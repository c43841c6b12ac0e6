import { BUDGET_KINDS, NO_BUDGET } from "../../core/budget.ts";
import type { Budget } from "../../core/usage.ts";
import { defineKeys, readKeys } from "../tree.ts";
import { keyReader, parsed, type Reader } from "../values.ts";
import { parseDuration, readDuration } from "./duration.ts";

function parseCost(text: string): number | undefined {
  return Number(/^\$? ?(\d+(?:\.\d+)?|\.\d+)$/.exec(text)?.[1]) || undefined;
}

function parseTokens(text: string): number | undefined {
  const [, amount, unit = ""] =
    /^(\d+(?:\.\d+)?) ?([km]?)$/.exec(text.toLowerCase().replace(/[_,](?=\d{3})/g, "")) ?? [];
  return Math.round(Number(amount) * ({ k: 1e3, m: 1e6 }[unit] ?? 1)) || undefined;
}

const PARSERS = { cost: parseCost, tokens: parseTokens, time: parseDuration };
export const BUDGET_KEYS = defineKeys("a budget", BUDGET_KINDS);
const readCost = parsed("an amount of US dollars above zero", parseCost, () => "Write it as 5 or 0.50.");
const readTokens = parsed("a number above zero", parseTokens, () => "Write it as 200000, 200k or 2M.");

/** A budget on one line: "cost=5,tokens=2M,time=1h", or "$5". */
export function parseBudget(text: string): Budget | undefined {
  const budget = { ...NO_BUDGET };
  for (const part of text.replace(/^\$/, "cost=").split(/[, ]+(?=[a-z]+ ?=)/i)) {
    const [name, amount = ""] = part.split("=").map((each) => each.trim().toLowerCase());
    const kind = BUDGET_KINDS.find((each) => each === name);
    const value = kind && PARSERS[kind](amount);
    if (!kind || !value) return undefined;
    budget[kind] = value;
  }
  return budget;
}

const readLine = parsed(
  "limits on cost, tokens or time",
  parseBudget,
  () => "Write it as { cost: 5, tokens: 2M, time: 1h }, with any of the three.",
);

export const readBudget: Reader<Budget> = (value, key, report) => {
  if (value.kind !== "mapping") return readLine(value, key, report);
  const read = keyReader(readKeys(value, BUDGET_KEYS, report), report);
  return {
    cost: read("cost", readCost) ?? null,
    tokens: read("tokens", readTokens) ?? null,
    time: read("time", readDuration) ?? null,
  };
};

export const readPercentage: Reader<number> = parsed(
  "a percentage from 1 to 100",
  (text) => [Number(/^(\d+) ?%?$/.exec(text)?.[1])].find((percent) => percent >= 1 && percent <= 100),
  () => "Write it as 80, or as 100 for no ceiling.",
);
