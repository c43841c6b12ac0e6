import { expect, test } from "vitest";
import { ForgeError } from "./forge-error.ts";
import { pauseAfter, watchInterval } from "./watch.ts";

const HOUR = 3_600_000;

test("readings back off, less far while something is awaited, and are spaced by their cost", () => {
  const interval = (quietFor, isAwaited = false, pullRequests = 1) =>
    watchInterval({ quietFor, isAwaited, pullRequests });
  expect([interval(0), interval(40_000), interval(HOUR), interval(HOUR, true), interval(0, true, 100)]).toEqual([
    2000, 10_000, 120_000, 30_000, 40_000,
  ]);
});

test("an outage is tried again ever less often, and in the end left to a person", () => {
  const waits: number[] = [];
  let now = 0;
  for (
    let pause = pauseAfter(new ForgeError("outage", ""), null, now);
    pause.until !== null;
    pause = pauseAfter(new ForgeError("outage", ""), pause, now)
  ) {
    waits.push(pause.until - now);
    now = pause.until;
  }
  expect(waits).toEqual(waits.toSorted((a, b) => a - b));
  expect([waits[0], waits.at(-1), Math.floor(now / HOUR)]).toEqual([1000, 120_000, 12]);
});

test("a rate limit lasts as long as the forge says, a bad token until a person comes, and a refusal is no pause", () => {
  expect(pauseAfter(new ForgeError("rate-limit", "", HOUR), null, 0)?.until).toBe(HOUR);
  expect(pauseAfter(new ForgeError("credentials", ""), null, 0)?.until).toBeNull();
  expect(pauseAfter(new ForgeError("refused", ""), null, 0)).toBeUndefined();
});
