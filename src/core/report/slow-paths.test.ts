import { expect, test } from "vitest";
import { withDefaults } from "../thresholds.ts";
import { slowPaths } from "./slow-paths.ts";

const NOW = 10_000_000;
const calls = (count, duration, at = NOW) => Array(count).fill({ at, operation: "land", duration });

test.for([
  ["at the limits", [...calls(95, 5000), ...calls(5, 30_000)], 0],
  ["with a slow 95th percentile", [...calls(94, 1), ...calls(6, 5001)], 1],
  ["with one very slow call", [...calls(99, 1), ...calls(1, 30_001)], 1],
  ["that was slow over an hour ago", calls(9, 60_000, NOW - 3_600_000), 0],
])("an operation %s", ([, timings, rows]) => {
  expect(slowPaths(timings, withDefaults({}), NOW)).toHaveLength(rows);
});
