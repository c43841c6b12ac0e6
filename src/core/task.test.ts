import { expect, test } from "vitest";
import { aTask } from "./fixtures/task.ts";
import { reachable } from "./graph.ts";
import { hasStarted, shortIdOf, TASK_STATUSES, transition } from "./task.ts";

function allows(from, status) {
  try {
    return transition(aTask({ status: from }), { status }, 1).status === status;
  } catch {
    return false;
  }
}

const MOVES = new Map(
  TASK_STATUSES.map((from) => [from, TASK_STATUSES.filter((to) => to !== from && allows(from, to))]),
);
const waysInto = (status) => TASK_STATUSES.filter((from) => MOVES.get(from).includes(status));

test("a task is delivered only by verifying, and never lands while it has work to do", () => {
  expect(waysInto("working")).toEqual(["waiting", "ready"]);
  expect(waysInto("delivered")).toEqual(["verifying"]);
  expect(waysInto("landed")).toEqual(["waiting", "verifying", "delivered", "blocked"]);
});

test("only an archived task has no way to delivery", () => {
  const final = TASK_STATUSES.filter((status) => !reachable(MOVES, status).includes("delivered"));

  expect(final).toEqual(["archived"]);
});

test("a move that is not allowed names the task and both statuses", () => {
  expect(() => transition(aTask(), { status: "delivered" }, 1)).toThrow("p/a cannot go from waiting to delivered");
});

test("since changes with the status alone, and the task given stays as it was", () => {
  const task = aTask({ since: 5 });

  expect(transition(task, { status: "waiting", held: true }, 9)).toMatchObject({ since: 5, held: true });
  expect(transition(task, { status: "ready" }, 9)).toMatchObject({ since: 9, status: "ready" });
  expect(task).toEqual(aTask({ since: 5 }));
});

test("a block lasts as long as the task is blocked", () => {
  const block = { cause: { kind: "no-change" }, during: "working" };
  const task = aTask({ status: "blocked", block });

  expect(transition(task, { status: "blocked", held: true }, 1).block).toEqual(block);
  expect(transition(task, { status: "ready" }, 1).block).toBeNull();
});

test("a task has started from the moment that it takes a slot", () => {
  expect(hasStarted(aTask({ status: "ready" }))).toBe(false);
  expect(hasStarted(aTask({ status: "working" }))).toBe(true);
  expect(hasStarted(aTask({ status: "ready", attempts: 1 }))).toBe(true);
});

test("the full id gives the branch and the short id", () => {
  expect(shortIdOf("tags/1.10")).toBe("1.10");
});
