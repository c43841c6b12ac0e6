import fc from "fast-check";
import { expect, test } from "vitest";
import { type Candidate, place } from "./placement.ts";

const machine = (name: string, rest: Partial<Candidate> = {}): Candidate => ({
  ...{ name, state: "live", outage: null, draining: false, labels: [], slots: 2, used: 0 },
  ...{ lacks: null, hasRoom: true, warmth: 0, ...rest },
});
const anywhere = { labels: [] };
const at = (name: string, holdsWork = false) => ({ labels: [], home: { machine: name, holdsWork } });

test.each([
  ["the least busy", anywhere, [machine("a", { used: 1, warmth: 2 }), machine("b")], { machine: "b" }],
  ["then the warmest", anywhere, [machine("a"), machine("b", { warmth: 1 })], { machine: "b" }],
  ["then a joined one", anywhere, [machine("local"), machine("b")], { machine: "b" }],
  ["a name as a label", { labels: ["a"] }, [machine("a", { used: 1 }), machine("b")], { machine: "a" }],
  ["an account with room", anywhere, [machine("a", { hasRoom: false }), machine("b", { used: 1 })], { machine: "b" }],
  [
    "its slot, rather than a closed account",
    anywhere,
    [machine("a", { hasRoom: false }), machine("b", { used: 2 })],
    { wait: "full" },
  ],
  ["any, when all accounts are closed", anywhere, [machine("a", { hasRoom: false })], { machine: "a" }],
  ["no refusal while one is silent", anywhere, [machine("a", { state: "silent" })], { wait: "unknown" }],
  ["its own, when that is full", at("a"), [machine("a", { used: 2 }), machine("b")], { wait: "full" }],
  ["its own, when that is silent", at("a"), [machine("a", { state: "silent" }), machine("b")], { wait: "unknown" }],
  ["another, when its own is lost", at("a", true), [machine("a", { state: "lost" }), machine("b")], { machine: "b" }],
  ["another, when its own drains", at("a"), [machine("a", { draining: true }), machine("b")], { machine: "b" }],
  [
    "its own that drains, for work that is only there",
    at("a", true),
    [machine("a", { draining: true }), machine("b")],
    { machine: "a" },
  ],
  [
    "none, when its own is cut off",
    at("a"),
    [machine("a", { state: "cut-off" }), machine("b")],
    { refusal: "a is cut off" },
  ],
])("placement takes %s", (_name, workload, candidates, expected) => {
  expect(place(workload, candidates)).toEqual(expected);
});

test("new work goes only to a live machine that has the labels, a slot and all that it needs", () => {
  const labels = fc.subarray(["x", "y"]);
  const standing = fc.record({
    state: fc.constantFrom("live", "live", "live", "silent", "lost", "cut-off", "incompatible"),
    draining: fc.boolean(),
    labels,
    used: fc.nat(2),
    lacks: fc.constantFrom(null, null, "does not have codex"),
  });
  fc.assert(
    fc.property(labels, fc.array(standing), (wanted, all) => {
      const candidates = all.map((each, index) => machine(`m${index}`, each));
      const fit = candidates.filter(
        (each) =>
          each.state === "live" &&
          !each.draining &&
          !each.lacks &&
          each.used < 2 &&
          wanted.every((label) => each.labels.includes(label)),
      );
      const placement = place({ labels: wanted }, candidates);
      if (fit.length > 0) expect(fit.map(({ name }) => name)).toContain(placement.machine);
      else expect(placement).not.toHaveProperty("machine");
    }),
    { seed: 9, numRuns: 500 },
  );
});
