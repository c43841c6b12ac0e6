import fc from "fast-check";
import { expect, test } from "vitest";
import { afterFailedReset, grantable, leavesDoubt, RESET_TRIES, resourceSettings, resourcesFor } from "./resource.ts";

const SEEDED = { seed: 9, numRuns: 300 };
const NONE = new Set<string>();
const names = fc.subarray(["a", "b", "c", "d"]);
const wants = fc.array(fc.subarray(["a", "b", "c", "d"], { minLength: 1 }), { maxLength: 10 });
const lineOf = (all: string[][]) => all.map((resources, place) => ({ resources, place, granted: false }));

test("no resource is granted twice, or while it is locked", () => {
  fc.assert(
    fc.property(wants, names, (all, locked) => {
      const line = lineOf(all);
      const first = grantable(line, new Set(locked), NONE);
      for (const waiter of first) waiter.granted = true;
      const taken = [...locked, ...first.flatMap(({ resources }) => resources)];
      expect(new Set(taken).size).toBe(taken.length);
      expect(grantable(line, new Set(locked), NONE)).toEqual([]);
    }),
    SEEDED,
  );
});

test("a waiter is served after at most those before it, however many come later", () => {
  fc.assert(
    fc.property(wants, fc.infiniteStream(fc.tuple(wants, fc.nat())), (all, later) => {
      let line = lineOf(all);
      let places = line.length;
      const holders: typeof line = [];
      // A holder that came later can only have what nobody before it wants.
      for (let ends = 0; ends < all.length; ends++) {
        const [arrivals, pick] = later.next().value;
        line.push(...lineOf(arrivals).map((each) => ({ ...each, place: places++ })));
        holders.push(...grantable(line, new Set(holders.flatMap(({ resources }) => resources)), NONE));
        line = line.filter((each) => !holders.includes(each));
        const early = holders.filter(({ place }) => place < all.length);
        if (early.length > 0) holders.splice(holders.indexOf(early[pick % early.length]), 1);
      }
      expect(line.filter(({ place }) => place < all.length)).toEqual([]);
    }),
    SEEDED,
  );
});

test("a waiter holds back only those that want the same, and none if it needs a person", () => {
  const line = lineOf([["a", "b"], ["b"], ["c"]]);
  const locked = new Set(["a"]);
  expect(grantable(line, locked, NONE)).toEqual([line[2]]);
  expect(grantable(line, locked, locked)).toEqual([line[1], line[2]]);
});

test("a reset is tried a bounded number of times", () => {
  const states = Array.from({ length: RESET_TRIES }, (_, failures) => afterFailedReset({ failures }, "no", 0).state);
  expect(states).toEqual(["owed", "owed", "failed"]);
});

test("only a host that ended by itself has proved its processes gone", () => {
  const stray = { kind: "stray", path: "", processes: [] } as const;
  const ends = [{ ended: "done" }, { ended: "stopped" }, { ended: "lost" }, {}, { ended: "done", obstacle: stray }];
  expect(ends.map((progress) => leavesDoubt({ purpose: "attempt", progress }))).toEqual([
    false,
    false,
    true,
    true,
    true,
  ]);
});

test("settings keep only what the task would take", () => {
  const all = {
    checkResources: [{ command: "e2e", resources: ["phone"] }],
    resets: [{ resource: "phone", command: "wipe" }],
  };
  expect(resourceSettings(all, ["unit", null])).toStrictEqual({});
  expect(resourceSettings(all, ["e2e"])).toStrictEqual(all);
  expect(["unit", "e2e"].map((each) => resourcesFor({ ...all, resource: ["db"] }, [each]))).toEqual([
    ["db"],
    ["db", "phone"],
  ]);
});
