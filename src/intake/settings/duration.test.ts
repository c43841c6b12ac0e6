import { expect, test } from "vitest";
import { parseDuration } from "./duration.ts";

test.each([
  ["90s", 90_000],
  ["1h30m", 5_400_000],
  ["1.5 Hours", 5_400_000],
  ["45", 45_000],
  ["0.5", 500],
  ["250ms", 250],
])("%s is %d ms", (text, milliseconds) => {
  expect(parseDuration(text)).toBe(milliseconds);
});

test.each(["", "0", "-5", "1h30", "10 months", "25d", "1:30", "m"])("%j is not a duration", (text) => {
  expect(parseDuration(text)).toBeUndefined();
});
