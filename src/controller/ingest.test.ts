import { expect, test } from "vitest";
import { world } from "../../test/support/store-world.ts";
import { NO_BUDGET } from "../core/budget.ts";
import { aSpec, aTask } from "../core/fixtures/task.ts";
import { launches } from "../store/launches.ts";
import { plans } from "../store/plans.ts";
import { tasks } from "../store/tasks.ts";
import { ingest } from "./ingest.ts";

test.each([
  ["no budget", {}, {}, false],
  ["a cost budget", { cost: 1 }, { cost: 1 }, false],
  ["a plan's time budget", { time: 1000 }, {}, true],
  ["a task's time budget", {}, { time: 1000 }, true],
])("whether the time that a session has worked wakes the loop, with %s", (_name, ofPlan, ofTask, wakes) => {
  const { store } = world();
  store.run("PRAGMA foreign_keys = OFF");
  plans.update(store, "p", { budget: { ...NO_BUDGET, ...ofPlan } });
  const task = aTask({ id: "p/a", shortId: "a", spec: aSpec({}, { taskBudget: { ...NO_BUDGET, ...ofTask } }) });
  tasks.insert(store, task);
  const owner = { id: "l", plan: "p", task: task.id, generation: task.generation, worktree: 1, attempt: 1 };
  const rest = { commit: null, environmentHash: "", account: null, halt: null, startedAt: 0, expired: false };
  const state = { combination: null, offset: 0, progress: { jobs: [] }, open: true };
  launches.insert(store, { ...owner, ...rest, ...state, purpose: "attempt" });

  expect(ingest(store, "l", [{ type: "worked", time: 5 }], 1)).toBe(wakes);
});
