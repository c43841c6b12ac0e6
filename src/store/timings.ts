import { appendFileSync, existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Instant } from "../core/task.ts";
import type { Timing } from "../core/timing.ts";
import { TIMINGS_KEPT } from "../core/timing.ts";
import { readIfPresent } from "../system/files.ts";
import type { Home } from "../system/home.ts";

// One file for each hour, outside the database, so that a read never waits for its write lock.

const fileOf = (home: Home, at: Instant): string => join(home.timings, `${Math.floor(at / TIMINGS_KEPT)}.log`);
const filesAt = (home: Home, now: Instant): string[] => [fileOf(home, now - TIMINGS_KEPT), fileOf(home, now)];

/** A home that does not exist, or that a sandbox keeps from the caller, is left as it is. */
export function recordTiming(home: Home, { at, operation, duration }: Timing): void {
  const file = fileOf(home, at);
  try {
    if (!existsSync(file)) {
      if (!existsSync(home.store)) return;
      mkdirSync(home.timings, { recursive: true, mode: 0o700 });
      const all = readdirSync(home.timings).map((name) => join(home.timings, name));
      for (const old of all.filter((path) => !filesAt(home, at).includes(path))) rmSync(old, { force: true });
    }
    appendFileSync(file, `${at} ${Math.round(duration)} ${operation}\n`);
  } catch {
    // No command may fail for want of a statistic.
  }
}

export function recentTimings(home: Home, now: Instant): Timing[] {
  return filesAt(home, now).flatMap((file) =>
    [...(readIfPresent(file) ?? "").matchAll(/^(\d+) (\d+) ([a-z ]+)$/gm)].map(([, at, duration, operation = ""]) => ({
      at: Number(at),
      duration: Number(duration),
      operation,
    })),
  );
}
