import { expect, test } from "vitest";
import { NO_BUDGET } from "../../core/budget.ts";
import { parseBudget } from "./budget.ts";

test.for([
  ["$5", { cost: 5 }],
  ["cost=0.25", { cost: 0.25 }],
  ["tokens=1,500,000, time=1h30m", { tokens: 1_500_000, time: 5_400_000 }],
  ["Tokens = 1.5M cost=$2", { tokens: 1_500_000, cost: 2 }],
])("%s", ([text, limits]) => {
  expect(parseBudget(text)).toEqual({ ...NO_BUDGET, ...limits });
});

test.for(["5", "cost=0", "cost=-1", "cost=1,50", "money=5", "tokens=lots", ""])("%j is no budget", (text) => {
  expect(parseBudget(text)).toBeUndefined();
});
