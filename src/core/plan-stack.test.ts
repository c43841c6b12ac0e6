import { expect, test } from "vitest";
import { newDelivery } from "./delivery.ts";
import { stacksOf } from "./plan-stack.ts";

const task = (id, base = 1) => ({ id, base, branch: id, changes: null });
const base = (id, whole?) => ({ id, project: "x", name: `base-${id}`, commit: "c", whole });
const pull = (id, pushed) => ({
  ...newDelivery({ id, plan: "p", base: 1, task: id, branch: id }),
  number: 7,
  pushed,
  reported: {
    state: "open",
    isDraft: true,
    checks: {
      state: "pending",
      commit: "one",
      absent: ["e2e"],
      checks: [
        { name: "lint", state: "passed" },
        { name: "unit", state: "failed" },
      ],
    },
  },
});

test("each base has its tasks after all that they come after", () => {
  const stacks = stacksOf({
    bases: [base(1), base(2)],
    tasks: [task("c"), task("b", 2), task("a")],
    edges: [
      { task: "c", need: "b", parent: false },
      { task: "c", need: "a", parent: true },
    ],
    deliveries: [],
  });
  expect(stacks.map(({ tasks }) => tasks)).toMatchObject([
    [
      { id: "a", size: null },
      { id: "c", builtOn: ["a"] },
    ],
    [{ id: "b" }],
  ]);
});

test("checks are those of the pushed commit, with the ones that passed last", () => {
  const [{ tasks, pullRequest }] = stacksOf({
    bases: [base(1, pull("base 1", "two"))],
    tasks: [task("a")],
    edges: [],
    deliveries: [pull("a", "one")],
  });
  expect(tasks[0].pullRequest).toMatchObject({
    state: "draft",
    checks: [{ name: "e2e", state: "absent" }, { name: "unit" }, { name: "lint" }],
  });
  expect(pullRequest.checks).toBe(null);
});
