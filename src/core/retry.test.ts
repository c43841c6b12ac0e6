import fc from "fast-check";
import { expect, test } from "vitest";
import { afterCollection, retried } from "./decide.ts";
import { aTask } from "./fixtures/task.ts";
import { afterTransient, RETRY_WINDOW } from "./retry.ts";
import { transition } from "./task.ts";

/** Fails every turn, each after its `duration`, and gives the times at which retries started. */
function failAlways(turns: { duration: number; random: number }[]) {
  let [task, now] = [aTask({ status: "working" }), 0];
  const starts: number[] = [];
  for (const { duration, random } of turns) {
    task = transition(task, afterTransient(task, "529", now, random), now);
    if (!task.wait) break;
    starts.push(task.wait.until);
    now = task.wait.until + duration;
    task = transition(task, { status: "working", retries: { ...task.retries, count: starts.length } }, now);
  }
  return { task, starts };
}

test("there are at most five retries, all within ten minutes of the first failure, and none uses a repair", () => {
  const turn = fc.record({ duration: fc.nat(400_000), random: fc.double({ min: 0, max: 1, noNaN: true }) });
  fc.assert(
    fc.property(fc.array(turn, { minLength: 7, maxLength: 7 }), (turns) => {
      const { task, starts } = failAlways(turns);
      expect(starts.length).toBeLessThanOrEqual(5);
      expect(Math.max(...starts)).toBeLessThanOrEqual(RETRY_WINDOW);
      expect(task).toMatchObject({ status: "blocked", repairsUsed: 0, block: { cause: { why: "exhausted" } } });
    }),
    { seed: 1 },
  );
});

test("quick failures get all five, with waits that grow and are jittered", () => {
  const startsWith = (random) => failAlways(Array(7).fill({ duration: 0, random })).starts;

  expect(startsWith(0.5)).toEqual([2000, 8000, 28_000, 88_000, 268_000]);
  expect([startsWith(0)[0], startsWith(1)[0]]).toEqual([1500, 2500]);
});

test("only a successful turn resets the count", () => {
  const { task } = failAlways(Array(7).fill({ duration: 0, random: 0.5 }));
  const byHand = { ...task, ...retried(task), status: "working" };
  expect(afterTransient(byHand, "529", 300_000, 0.5).status).toBe("blocked");

  const collected = { head: "h", changes: { files: ["A a"], total: 1 }, failure: null };
  const succeeded = { ...byHand, ...afterCollection(byHand, { outcome: "finished", summary: "" }, collected) };
  expect(afterTransient(succeeded, "529", 9_000_000, 0.5).wait).toEqual({ kind: "retry", until: 9_002_000 });
});
