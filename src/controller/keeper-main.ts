import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import type { Supply } from "../system/doorbell.ts";
import { ring } from "../system/doorbell.ts";
import { Home } from "../system/home.ts";

/** Waits for its controller's end. Unless the last word was that nothing is kept, it starts another. */
async function main(home: Home): Promise<void> {
  let supplies: Supply[] = [];
  for await (const line of createInterface({ input: process.stdin })) {
    try {
      supplies = JSON.parse(line);
    } catch {
      // The controller died in the middle of it.
    }
  }
  if (supplies.length === 0) return;
  // One that dies this soon may be crashing.
  if (process.uptime() < 5) await sleep(2000);
  (await ring(home, supplies))?.line.close();
}

void main(new Home(process.argv[2] ?? ""));
