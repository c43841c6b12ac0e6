import { expect, test } from "vitest";
import type { Cause } from "./cause.ts";
import { aTask, FAILURE } from "./fixtures/task.ts";
import { offersFor } from "./offers.ts";
import type { PlanStatus } from "./plan.ts";
import type { Task } from "./task.ts";

const blocked = (cause: Cause): Partial<Task> => ({
  status: "blocked",
  head: "h",
  block: { cause, during: "working" },
});
const FAILED = blocked({ kind: "failed", failure: FAILURE, repairs: 2 });

test.for<[string, Partial<Task>, string, PlanStatus?]>([
  ["waiting", {}, "hold, cancel, archive --abandon"],
  ["held", { held: true }, "release, cancel, archive --abandon"],
  ["working", { status: "working" }, "cancel"],
  ["failed", FAILED, "retry, accept, cancel, archive --abandon"],
  ["failed with no commit", { ...FAILED, head: null }, "retry, cancel, archive --abandon"],
  ["asking", blocked({ kind: "question", id: 1, text: "?" }), "retry, cancel, archive --abandon"],
  ["open by hand", blocked({ kind: "opened", boot: "", processes: [] }), "cancel, archive --abandon"],
  ["delivered", { status: "delivered" }, "land, cancel, archive --abandon"],
  ["clashing", { status: "delivered", clash: { with: ["p/b"] } as Task["clash"] }, "retry, cancel, archive --abandon"],
  ["landed", { status: "landed" }, "archive --landed"],
  ["cancelled", { status: "cancelled" }, "retry, archive --abandon"],
  ["cancelled with its plan", { status: "cancelled" }, "archive --abandon", "cancelled"],
  ["archived", { status: "archived" }, ""],
  ["a replica that has ended", { replicaOf: "p/b", fate: { kind: "dropped", reason: "" } }, ""],
])("the offers for a task that is %s", ([, facts, wanted, status = "active"]) => {
  const offers = offersFor(aTask(facts), { status });
  expect(offers.join(", ").replace(/towline (task )?| p\/a/g, "")).toBe(wanted);
});
