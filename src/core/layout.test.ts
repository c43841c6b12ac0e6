import fc from "fast-check";
import { expect, test } from "vitest";
import { acyclicGraphs, graphOf, line } from "./fixtures/graphs.ts";
import { reachable, sortGraph } from "./graph.ts";
import { layOut } from "./layout.ts";

const DIAMOND = graphOf({ a: [], b: ["a"], c: ["a"], d: ["b", "c"], e: ["a"] });

const place = (graph, layout, own = (_id) => ({})) =>
  layOut([...graph].map(([id, needs]) => ({ id, project: "one", layout, needs, ...own(id) })));
const column = (placed, key) => new Map([...placed].map(([id, placement]) => [id, placement[key]]));

/** Each task's branch holds its needs, and waiting for needs and added ordering together cannot deadlock. */
function expectSound(graph, placed, projectOf = (_id) => "one") {
  const parents = column(placed, "parents");
  const waits = new Map([...graph].map(([id, needs]) => [id, [...needs, ...placed.get(id).order]]));
  expect(sortGraph(waits).cycles).toEqual([]);
  for (const [id, needs] of graph) {
    const here = (other) => projectOf(other) === projectOf(id);
    expect(reachable(parents, id)).toEqual(expect.arrayContaining(needs.filter(here)));
    expect(waits.get(id).filter(here)).toEqual(expect.arrayContaining(parents.get(id)));
  }
}

test("under join, the parents are the needs that no other need holds", () => {
  fc.assert(
    fc.property(acyclicGraphs(), (graph) => {
      for (const [id, placement] of place(graph, "join")) {
        const held = graph.get(id).flatMap((need) => reachable(graph, need));
        const parents = graph.get(id).filter((need) => !held.includes(need));
        expect(placement).toMatchObject({ parents, order: [], awaitsBase: false });
      }
    }),
    { seed: 1 },
  );
});

test("under chain, every task has at most one parent, and all its needs among its ancestors", () => {
  fc.assert(
    fc.property(acyclicGraphs(), (graph) => {
      const placed = place(graph, "chain");
      expectSound(graph, placed);
      for (const { parents } of placed.values()) expect(parents.length).toBeLessThanOrEqual(1);
    }),
    { seed: 2, numRuns: 300 },
  );
});

test("under chain, a need far down the stack is no second parent", () => {
  const graph = line(2000).set("last", ["t0", "t1999"]);

  expect(place(graph, "chain").get("last").parents).toEqual(["t1999"]);
});

test("a chain adds no ordering to a forest", () => {
  fc.assert(
    fc.property(acyclicGraphs(1), (forest) => {
      const placed = place(forest, "chain");
      expect(column(placed, "parents")).toEqual(forest);
      expect([...column(placed, "order").values()].flat()).toEqual([]);
    }),
    { seed: 3 },
  );
});

test("a chain orders only the tasks that meet again, and ranks count that ordering", () => {
  expect(Object.fromEntries(place(DIAMOND, "chain"))).toMatchObject({
    a: { parents: [], order: [], rank: 4 },
    b: { parents: ["a"], order: [], rank: 3 },
    c: { parents: ["b"], order: ["b"], rank: 2 },
    d: { parents: ["c"], order: [], rank: 1 },
    e: { parents: ["a"], order: [], rank: 1 },
  });
});

test("under wait, only a task with several parents waits for the base", () => {
  const placed = place(new Map(DIAMOND).set("f", ["a", "e"]), "wait");

  expect([...placed].filter(([, { awaitsBase }]) => awaitsBase).map(([id]) => id)).toEqual(["d"]);
});

test("any mix of layouts and projects is sound, and a need in another project is no parent", () => {
  const own = fc.record({ layout: fc.constantFrom("join", "chain", "wait"), project: fc.constantFrom("x", "x", "y") });
  fc.assert(
    fc.property(acyclicGraphs(), fc.func(own), (graph, ownOf) => {
      expectSound(graph, place(graph, "join", ownOf), (id) => ownOf(id).project);
    }),
    { seed: 4, numRuns: 300 },
  );
});

test("when a chained plan grows, the tasks that have started keep their parents", () => {
  fc.assert(
    fc.property(acyclicGraphs(), fc.nat(25), fc.nat(25), (graph, size, startedCount) => {
      const earlier = new Map([...graph].filter(([id]) => Number(id.slice(1)) < size));
      const before = place(earlier, "chain");
      const started = sortGraph(column(before, "parents")).order.slice(0, startedCount);

      const after = place(graph, "chain", (id) => (started.includes(id) ? { keptOrder: before.get(id).order } : {}));

      expectSound(graph, after);
      for (const id of started) expect(after.get(id)).toEqual({ ...before.get(id), rank: expect.any(Number) });
    }),
    { seed: 5, numRuns: 300 },
  );
});
