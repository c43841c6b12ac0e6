import { expect, test, vi } from "vitest";
import { Gatherer } from "./gatherer.ts";

vi.mock("../ingest.ts", () => ({
  ingest: () => {
    throw Object.assign(new Error("database or disk is full"), { code: "SQLITE_FULL" });
  },
}));

test("events that the store could not take are not passed over", () => {
  const [gatherer, stored] = [new Gatherer({ write: (work) => work() }), vi.fn()];
  gatherer.add({ launch: "a", events: [], offset: 10, stored }, 1);
  expect(() => gatherer.flush()).toThrow("disk is full");
  expect(stored).not.toHaveBeenCalled();
});
