import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { awakeTimeout, keepAwake } from "./awake.ts";
import { testFolder } from "./fixtures/folder.ts";

const HOUR = 3_600_000;

afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

function expectExpiryIn(milliseconds, expire) {
  vi.advanceTimersByTime(milliseconds - 1);
  expect(expire).not.toHaveBeenCalled();
  vi.advanceTimersByTime(1);
  expect(expire).toHaveBeenCalledOnce();
  expect(vi.getTimerCount()).toBe(0);
}

test("while the machine is awake, a timeout expires on time", () => {
  vi.useFakeTimers();
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 20_000 }), (milliseconds) => {
      const expire = vi.fn();
      awakeTimeout(milliseconds, expire);
      expectExpiryIn(milliseconds, expire);
    }),
    { seed: 1 },
  );
});

test("a night's sleep counts as one tick", () => {
  vi.useFakeTimers();
  const onTime = setTimeout;
  vi.spyOn(globalThis, "setTimeout").mockImplementationOnce((tick) => onTime(tick, 8 * HOUR));
  const expire = vi.fn();

  awakeTimeout(60_000, expire);
  vi.advanceTimersByTime(8 * HOUR);

  expectExpiryIn(59_500, expire);
});

test("a timeout can be cancelled after it has ticked", () => {
  vi.useFakeTimers();
  const expire = vi.fn();
  const timeout = awakeTimeout(5000, expire);
  vi.advanceTimersByTime(2200);

  timeout.cancel();
  vi.advanceTimersByTime(HOUR);

  expect(expire).not.toHaveBeenCalled();
});

test("the machine is held awake until it is released", async () => {
  const folder = testFolder();
  const log = join(folder, "log");
  const standIn = `#!/bin/sh\necho "$*" >> "${log}"; /bin/cat; echo freed >> "${log}"\n`;
  for (const name of ["systemd-inhibit", "caffeinate"]) writeFileSync(join(folder, name), standIn, { mode: 0o755 });
  vi.stubEnv("PATH", folder);
  const logged = () => expect.poll(() => (existsSync(log) ? readFileSync(log, "utf8") : ""), { timeout: 30_000 });

  const hold = keepAwake();
  await logged().toMatch(/ cat\n$/);
  hold.release();

  await logged().toMatch(/ cat\nfreed\n$/);
});
