import { EventEmitter } from "node:events";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Standby } from "./standby.ts";

const installed = vi.hoisted(() => ({ version: "" }));
vi.mock("../system/files.ts", () => ({ stampOf: () => installed.version }));

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** One launch has gone by, and a lull. */
function warmed() {
  const started = [];
  const standby = new Standby(() => {
    started.push(Object.assign(new EventEmitter(), { stdin: { end: vi.fn() } }));
    return started.at(-1);
  }, 2);
  standby.take("launch");
  expect(started).toHaveLength(1);
  vi.runAllTimers();
  expect(started).toHaveLength(3);
  return { started, next: () => started.indexOf(standby.take("launch")) };
}

test("two hosts wait after a lull, and a third launch starts its own", () => {
  const { started, next } = warmed();
  expect([next(), next(), next()]).toEqual([1, 2, 3]);
  expect(started).toHaveLength(4);
});

test("a host that has died is not given a launch", () => {
  const { started, next } = warmed();
  started[1].emit("exit");
  expect([next(), next()]).toEqual([2, 3]);
});

test("the hosts of an earlier version are let go", () => {
  const { started, next } = warmed();
  installed.version = "newer";
  expect(next()).toBe(3);
  expect(started.map(({ stdin }) => stdin.end.mock.calls.length)).toEqual([0, 1, 1, 0]);
});
