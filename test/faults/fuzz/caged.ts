// The process inside the cage. A subject throws for a fault, and otherwise says what became of its input.
import type { Verdict } from "./cage.ts";
import { driver } from "./subjects/driver.ts";
import { cursor, plan, settings, tracker } from "./subjects/intake.ts";
import { hostSocket, journal, nats } from "./subjects/wire.ts";

/** For the test of the cage itself. */
function planted(fault: string) {
  const kept: unknown[] = [];
  if (fault === "late") return new Promise(() => setImmediate(() => JSON.parse("planted")));
  if (fault === "buffers") kept.push(Buffer.alloc(200 * 2 ** 20, 1));
  if (fault === "slow") for (const start = process.cpuUsage(); process.cpuUsage(start).user < 200_000; );
  while (fault === "heap") kept.push(Array(100_000).fill(0.5));
  while (fault === "endless");
  return "survived";
}

const SUBJECTS = { plan, settings, tracker, cursor, journal, hostSocket, nats, driver, planted };

process.on("message", async ({ subject, input }) => {
  const start = process.cpuUsage();
  const result = await Promise.resolve(input)
    .then(SUBJECTS[subject])
    .then(
      (outcome) => ({ outcome }),
      (error) => ({ error: String(error?.stack ?? error).slice(0, 4000) }),
    );
  const { user, system } = process.cpuUsage(start);
  const verdict: Verdict = { ...result, time: (user + system) / 1000, memory: process.memoryUsage.rss() / 2 ** 20 };
  process.send(verdict);
});
