import { expect, onTestFinished, test, vi } from "vitest";
import { ingest } from "../../src/controller/ingest.ts";
import { launches } from "../../src/store/launches.ts";
import { meters } from "../../src/store/meters.ts";
import { world } from "../support/store-world.ts";

const usage = (input: number) => ({
  type: "usage",
  delta: { model: null, input, cacheRead: 0, cacheWrite: 0, output: 0, cost: null },
});
const STARTED = { type: "turn-started", command: "agent" };

function working() {
  const { store, addWorker } = world();
  addWorker("a");
  const log = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  return { store, log };
}

test("an event that cannot be stored is logged and taken as torn, and the others count once", () => {
  const { store, log } = working();
  const events = [STARTED, usage(5), usage(0.5), { type: "question" }, usage(2), { type: "ended", how: "done" }];

  expect(ingest(store, "p/a", events, 99)).toBe(true);

  expect(meters.get(store, 1).tokens).toBe(7);
  expect(launches.get(store, "p/a")).toMatchObject({ offset: 99, progress: { ended: "lost" } });
  expect(log).toHaveBeenCalledTimes(2);
});

test("no event is passed over for a fault of the store", () => {
  const { store } = working();
  store.run(`PRAGMA max_page_count = ${store.all("PRAGMA page_count")[0].page_count}`);
  const events = [STARTED, usage(0.5), { type: "activity", text: "long".repeat(1e6) }];

  expect(() => ingest(store, "p/a", events, 99)).toThrow("disk is full");

  expect(launches.get(store, "p/a").offset).toBe(0);
});
