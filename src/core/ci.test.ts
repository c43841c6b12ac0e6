import { expect, test } from "vitest";
import { ciFailure, complaintsIn, isInfrastructure, judgeChecks, NO_CI, stateBelow } from "./ci.ts";

const MINUTE = 60_000;
const check = (name, state, job = 1) => ({ name, state, job, url: null, summary: "" });
const judge = (state, checks, { absent = [], ci = {}, minutes = 0, hasCi = false } = {}) => {
  const facts = { checks: { state, commit: "c", checks, required: absent, absent }, ci: { ...NO_CI, ...ci } };
  const judged = judgeChecks({ ...facts, conflicts: false, hasCi, timeout: 15 * MINUTE, now: minutes * MINUTE });
  return Array.isArray(judged) ? judged.map(({ name }) => name) : judged.kind;
};

test("a failure waits for the other checks, but not for ever", () => {
  const checks = [check("lint", "failed"), check("test", "pending")];
  expect([judge("failed", checks), judge("failed", checks, { minutes: 60 })]).toEqual(["pending", ["lint"]]);
  expect(judge("pending", checks.slice(1), { minutes: 360 })).toBe("overdue");
});

test.for([
  [{}, "missing"],
  [{ hasCi: true }, "pending"],
  [{ hasCi: true, minutes: 1 }, "missing"],
  [{ ci: { isChecked: true }, minutes: 4 }, "pending"],
  [{ ci: { isChecked: true }, minutes: 5 }, "overdue"],
  [{ absent: ["build"], minutes: 14 }, "pending"],
  [{ absent: ["build"], minutes: 15 }, "overdue"],
])("no checks with %j is %s", ([facts, kind]) => {
  expect(judge("missing", [], facts)).toBe(kind);
});

test("a job that is run again is pending until its new run shows, or fails to", () => {
  const ci = { reruns: [{ name: "test", job: 1, at: 0 }] };
  expect(judge("failed", [check("test", "cancelled")], { ci })).toBe("pending");
  expect(judge("failed", [check("test", "cancelled")], { ci, minutes: 5 })).toEqual(["test"]);
  expect(judge("failed", [check("test", "failed", 2)], { ci })).toEqual(["test"]);
});

test("a parent that passes a check has the say over a base that fails it", () => {
  const base = { name: "main", checks: [check("test", "failed")] };
  const below = (...states) =>
    stateBelow(
      check("test", "failed"),
      states.map((state) => ({ name: state, checks: [check("test", state)] })),
      base,
    );
  expect([below(), below("passed"), below("passed", "pending")]).toEqual([
    { state: "failed", from: "main" },
    undefined,
    { state: "pending", from: "pending" },
  ]);
});

test.for([
  ["npm error code ECONNRESET", true],
  ["The hosted runner lost communication with the server.", true],
  ["Error: connect ECONNREFUSED 127.0.0.1:5432", false],
  ["FAIL retries after a 503", false],
  ["npm error code ECONNRESET\nadded 300 packages\nAssertionError: 1 is not 2", false],
  ["npm error code ECONNRESET\n##[error]Process completed with exit code 1.", true],
])("%s is the machine's fault: %s", ([log, expected]) => {
  expect(isInfrastructure({ ...check("test", "failed"), log })).toBe(expected);
});

test("times and the runner's tidying do not make a failure another", () => {
  const run = (second, value) => [
    {
      ...check("test", "failed"),
      log: `2026-01-01T00:00:0${second}.0Z Error: got ${value}\nPost job cleanup.\nerror ${second}`,
    },
  ];
  expect(complaintsIn(run(1, "a"))).toEqual(complaintsIn(run(2, "a")));
  expect(complaintsIn(run(1, "a"))).not.toEqual(complaintsIn(run(1, "b")));
  expect(ciFailure(run(1, "a")).excerpt).toBe("--- test\nError: got a");
});

test("a waived check holds nothing up, and hides no other", () => {
  const ci = { waived: ["audit"] };
  expect(judge("failed", [check("audit", "failed"), check("test", "passed")], { ci })).toBe("accepted");
  expect(judge("failed", [check("audit", "failed"), check("test", "failed")], { ci })).toEqual(["test"]);
});

test("failures that say nothing are never the same failure", () => {
  expect(complaintsIn([{ ...check("test", "failed"), log: null }])).toBeUndefined();
});
