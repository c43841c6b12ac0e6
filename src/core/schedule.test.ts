import fc from "fast-check";
import { expect, test } from "vitest";
import { schedule } from "./schedule.ts";

const demands = fc
  .array(fc.record({ limit: fc.integer({ min: 1, max: 6 }), running: fc.nat(7), count: fc.nat(8) }), { maxLength: 5 })
  .map((plans) =>
    plans.map(({ count, ...rest }, plan) => ({
      ...rest,
      ready: Array.from({ length: count }, (_, place) => ({ plan, place })),
    })),
  );
// A cap that was lowered leaves fewer than no slots.
const freeSlots = fc.oneof(fc.integer({ min: -2, max: 15 }), fc.constant(Infinity));

const roomOf = ({ limit, running, ready }) => Math.min(Math.max(0, limit - running), ready.length);

function forAnySchedule(seed, check) {
  fc.assert(
    fc.property(demands, freeSlots, (plans, free) => {
      const picked = schedule(plans, free);
      const shares = plans.map((plan, index) => ({ ...plan, got: picked.filter((item) => item.plan === index) }));
      check(shares, picked, free);
    }),
    { seed, numRuns: 500 },
  );
}

test("no limit or cap is passed, and no slot that could be used stays free", () => {
  forAnySchedule(1, (plans, picked, free) => {
    for (const plan of plans) expect(plan.got.length).toBeLessThanOrEqual(roomOf(plan));
    const room = plans.reduce((sum, plan) => sum + roomOf(plan), 0);
    expect(picked).toHaveLength(Math.max(0, Math.min(free, room)));
  });
});

test("each plan's best tasks go first", () => {
  forAnySchedule(2, (plans) => {
    for (const { got, ready } of plans) expect(got).toEqual(ready.slice(0, got.length));
  });
});

test("no plan is given a slot while one that uses fewer is left wanting", () => {
  const using = ({ running, got }) => running + got.length;
  forAnySchedule(3, (plans) => {
    const wanting = plans.filter((plan) => plan.got.length < roomOf(plan));
    for (const served of plans.filter(({ got }) => got.length > 0)) {
      expect(using(served) - 1).toBeLessThanOrEqual(Math.min(...wanting.map(using)));
    }
  });
});

test("a tie goes to the plan listed first", () => {
  const plans = ["a", "b"].map((name) => ({ limit: 3, running: 0, ready: [`${name}1`, `${name}2`] }));

  expect(schedule(plans, 3)).toEqual(["a1", "b1", "a2"]);
});
