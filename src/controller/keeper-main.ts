import { createInterface } from "node:readline";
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
  if (supplies.length > 0) (await ring(home, supplies))?.line.close();
}

void main(new Home(process.argv[2] ?? ""));
