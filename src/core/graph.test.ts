import fc from "fast-check";
import { expect, test } from "vitest";
import { acyclicGraphs, graphOf, line } from "./fixtures/graphs.ts";
import { invert, reachable, remainingPaths, sortGraph } from "./graph.ts";

test("every node is sorted once, after its needs", () => {
  fc.assert(
    fc.property(acyclicGraphs(), (graph) => {
      const { order, cycles } = sortGraph(graph);
      expect(cycles).toEqual([]);
      expect(order.toSorted()).toEqual([...graph.keys()].sort());
      for (const [id, needs] of graph) {
        for (const need of needs) expect(order.indexOf(need)).toBeLessThan(order.indexOf(id));
      }
    }),
    { seed: 1 },
  );
});

test("the graph's own order is kept where the needs allow, and an unknown need is passed over", () => {
  expect(sortGraph(graphOf({ z: ["gone"], b: ["m"], a: [], m: [] })).order).toEqual(["z", "m", "b", "a"]);
});

test("a cycle is found whenever there is one, and those found are real and share no node", () => {
  const node = fc.constantFrom(..."abcdefg");
  fc.assert(
    fc.property(fc.dictionary(node, fc.uniqueArray(node, { maxLength: 3 })), (needs) => {
      const graph = graphOf(needs);
      const { cycles } = sortGraph(graph);
      expect(cycles.length > 0).toBe([...graph.keys()].some((id) => reachable(graph, id).includes(id)));
      for (const cycle of cycles) {
        expect(cycle.at(-1)).toBe(cycle[0]);
        for (const [index, need] of cycle.slice(1).entries()) expect(graph.get(cycle[index])).toContain(need);
      }
      const members = cycles.flatMap((cycle) => cycle.slice(1));
      expect(new Set(members).size).toBe(members.length);
    }),
    { seed: 2, numRuns: 1000 },
  );
});

test("two cycles that are apart are both found", () => {
  expect(sortGraph(graphOf({ a: ["b"], b: ["a"], c: ["c"] })).cycles).toEqual([
    ["a", "b", "a"],
    ["c", "c"],
  ]);
});

test("a remaining path is one longer than the longest of its dependents", () => {
  fc.assert(
    fc.property(acyclicGraphs(), (graph) => {
      const lengths = remainingPaths(graph);
      for (const [id, dependents] of invert(graph)) {
        expect(lengths.get(id)).toBe(1 + Math.max(0, ...dependents.map((dependent) => lengths.get(dependent))));
      }
    }),
    { seed: 3 },
  );
});

test("what is reachable comes nearest first, and once", () => {
  const diamond = graphOf({ a: [], b: ["a"], c: ["a"], d: ["b", "c"], apart: [] });

  expect(reachable(diamond, "d")).toEqual(["b", "c", "a"]);
  expect(reachable(invert(diamond), "a")).toEqual(["b", "c", "d"]);
});

test("a graph 100,000 deep does not overflow the stack", () => {
  const deep = new Map([...line(100_000)].reverse());

  expect(remainingPaths(deep).get("t0")).toBe(100_000);
  expect(reachable(deep, "t99999")).toHaveLength(99_999);
});
