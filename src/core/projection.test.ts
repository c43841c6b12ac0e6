import fc from "fast-check";
import { expect, test } from "vitest";
import { GROUPINGS, groupUsage, projectUsage } from "./projection.ts";

const report = { model: "m", input: 10, cacheRead: 5, cacheWrite: 0, output: 1, cost: null };
const attempt = (facts) => ({
  id: 1,
  plan: "p",
  task: "p/a",
  agent: "x",
  kind: "work",
  model: null,
  reports: [],
  counted: null,
  worked: 0,
  from: 0,
  to: 0,
  ...facts,
});
const TOKENS_ONLY = { tokens: true, cost: false };

test.for([
  ["nothing ran", [], ["exact", 0, "exact", 0]],
  ["a turn failed before any token", [{ counted: TOKENS_ONLY }], ["exact", 0, "exact", 0]],
  ["a turn told nothing", [{}], ["unknown", null, "unknown", null]],
  ["a turn was cut off", [{ reports: [report] }], ["partial", 16, "unknown", null]],
  ["an agent tells no cost", [{ reports: [report], counted: TOKENS_ONLY }], ["exact", 16, "unknown", null]],
  [
    "one of two told all",
    [{ reports: [{ ...report, cost: 0.5 }], counted: { tokens: true, cost: true } }, {}],
    ["partial", 16, "partial", 0.5],
  ],
])("when %s", ([, attempts, expected]) => {
  const { tokens, cost } = projectUsage(attempts.map(attempt));
  expect([tokens.state, tokens.total, cost.state, cost.total]).toEqual(expected);
});

test("wall time counts an overlap once, and a gap not at all", () => {
  const spans = [
    [0, 10],
    [5, 8],
    [6, 20],
    [100, 101],
  ].map(([from, to]) => attempt({ from, to, worked: to - from }));
  expect(projectUsage(spans).time).toEqual({ wall: 21, agent: 28 });
});

test("every grouping adds up to the total", () => {
  const name = fc.constantFrom("a", "b", "c");
  const reports = fc.array(
    fc.record({ model: name, input: fc.nat(99), output: fc.nat(99) }).map((own) => ({ ...report, ...own })),
    { maxLength: 3 },
  );
  const attempts = fc.array(
    fc.record({ plan: name, task: name, agent: name, reports, worked: fc.nat(99) }).map(attempt),
  );
  fc.assert(
    fc.property(attempts, fc.constantFrom(...GROUPINGS), (all, by) => {
      const sum = (of) => groupUsage(all, by).reduce((total, group) => total + of(group), 0);
      const { tokens, time } = projectUsage(all);
      expect([sum((group) => group.tokens.total ?? 0), sum((group) => group.time.agent)]).toEqual([
        tokens.total ?? 0,
        time.agent,
      ]);
    }),
    { seed: 1 },
  );
});
