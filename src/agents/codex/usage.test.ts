import { expect, test } from "vitest";
import { usedSince } from "./usage.ts";

const tokens = (requests: number) => ({
  input: 100 * requests,
  cacheRead: 30 * requests,
  cacheWrite: 0,
  output: 7 * requests,
});

test.each([
  ["the next request", 2, 3, 1, 1],
  ["a report that was missed", 1, 3, 1, 2],
  ["a repeated report", 3, 3, 1, 0],
  ["an overflow", 3, 0, 0, 0],
  ["the first request after an overflow that was missed", 3, 1, 1, 1],
  ["a new thread that inherits a total", undefined, 9, 1, 1],
])("%s", (_, before, total, last, expected) => {
  const report = { total: tokens(total), last: tokens(last) };
  expect(usedSince(before === undefined ? undefined : tokens(before), report)).toEqual(tokens(expected));
});
