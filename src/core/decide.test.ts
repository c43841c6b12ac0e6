import fc from "fast-check";
import { expect, test } from "vitest";
import {
  afterCollection,
  afterFailure,
  afterInterruption,
  blocked,
  edited,
  MAX_INTERRUPTIONS,
  retried,
  startedOver,
} from "./decide.ts";
import { aSpec, aTask, FAILURE } from "./fixtures/task.ts";
import { transition } from "./task.ts";

const FINISHED = { outcome: "finished", summary: "" };
const COLLECTED = { head: "head", changes: { files: ["A a"], total: 1 }, failure: null };
const NOTHING = { ...COLLECTED, changes: { files: [], total: 0 } };

const move = (task, change) => transition(task, change, 1);
const at = (status, facts = {}) => aTask({ status, parent: "parent", ...facts });
const blockedAt = (status, cause, facts = {}) => move(at(status, facts), blocked(at(status), cause));

test("a failure is repaired as often as the task allows, whatever interrupts it, and then blocks it", () => {
  fc.assert(
    fc.property(fc.nat(5), fc.infiniteStream(fc.nat(MAX_INTERRUPTIONS)), (repairs, interruptions) => {
      let task = at("ready", { spec: aSpec({}, { repairs }) });
      const dispatched = () => move(task, { status: "working" });
      const kinds = [];
      while (task.status === "ready" && kinds.length < 10) {
        for (let left = interruptions.next().value; left > 0; left--) {
          task = move(dispatched(), afterInterruption(dispatched(), "It died.", false));
        }
        kinds.push(task.next.kind);
        task = move(dispatched(), afterCollection(dispatched(), FINISHED, COLLECTED));
        task = move(task, afterFailure(task, FAILURE));
      }
      expect(kinds).toEqual(["work", ...Array(repairs).fill("repair")]);
      expect(task.block).toEqual({ cause: { kind: "failed", failure: FAILURE, repairs }, during: "verifying" });
    }),
    { seed: 1 },
  );
});

test("one interruption too many blocks the task, unless the user asked for it", () => {
  const task = at("working", { interruptions: MAX_INTERRUPTIONS });

  expect(afterInterruption(task, "It died.", false).block.cause).toEqual({
    kind: "interruptions",
    message: "It died.",
  });
  expect(afterInterruption(task, "Stopped.", true)).toEqual({ status: "ready", interruptions: MAX_INTERRUPTIONS });
});

test("interrupted checks run again with no new attempt", () => {
  expect(afterInterruption(at("verifying"), "It died.", false)).toEqual({ status: "verifying", interruptions: 1 });
});

const repair = { status: "ready", repairsUsed: 1, next: { kind: "repair", failure: FAILURE } };
const stop = (kind) => ({ status: "blocked", repairsUsed: 0, block: { cause: { kind } } });

test.each([
  ["a finished turn is verified", FINISHED, COLLECTED, { status: "verifying" }],
  ["a turn that changed nothing is blocked", FINISHED, NOTHING, stop("no-change")],
  ["a failed turn is repaired", { outcome: "failed", failure: FAILURE }, COLLECTED, repair],
  ["a refused commit is repaired", FINISHED, { ...NOTHING, failure: FAILURE }, repair],
])("%s, and keeps its head", (_name, turn, collected, expected) => {
  const task = at("working");

  expect(move(task, afterCollection(task, turn, collected))).toMatchObject({ ...expected, head: "head" });
});

test("a repair that a provider's error stopped is retried as that repair", () => {
  const task = at("working", { next: repair.next });
  const stopped = move(task, blocked(task, { kind: "agent", message: "401" }));

  expect(move(stopped, retried(stopped)).next).toMatchObject(repair.next);
});

test.each([
  ["verifying", { kind: "failed" }, {}, { status: "ready" }],
  ["verifying", { kind: "branch-taken" }, {}, { status: "verifying" }],
  ["working", { kind: "branch-taken" }, { parent: null }, { status: "waiting" }],
  ["working", { kind: "outdated" }, {}, { status: "ready", next: { restack: "parents" } }],
  ["verifying", { kind: "outdated" }, {}, { status: "verifying", next: { restack: "parents" } }],
  ["verifying", { kind: "inherited", failure: FAILURE }, {}, { status: "verifying", takenOn: [FAILURE.command] }],
  ["working", { kind: "disagreement" }, { next: { interrupted: "x" } }, { next: { interrupted: undefined } }],
])("a retry takes up the step that was stopped: %s, %o", (during, cause, facts, expected) => {
  const task = blockedAt(during, cause, { repairsUsed: 2, interruptions: 3, ...facts });

  expect(move(task, retried(task))).toMatchObject({ ...expected, repairsUsed: 0, interruptions: 0, block: null });
});

test("an edit of the checks alone runs them before any agent", () => {
  expect(edited(at("delivered"), ["checks", "smoke"]).status).toBe("verifying");
  expect(edited(blockedAt("verifying", { kind: "failed" }), ["checks"]).status).toBe("verifying");
  expect(edited(at("delivered"), ["checks", "goal"])).toMatchObject({ status: "ready", next: { edited: true } });
  expect(edited(at("working"), ["checks"]).status).toBe("ready");
});

test("after an edit, a failure is still told only if its check is still there", () => {
  const nextWith = (checks) => edited(at("ready", { next: repair.next, spec: aSpec({ checks }) }), ["goal"]).next;

  expect(nextWith([FAILURE.command])).toEqual({ ...repair.next, edited: true });
  expect(nextWith(["make"])).toEqual({ kind: "work", edited: true });
});

test("starting over keeps nothing of the work but the count of attempts", () => {
  const work = {
    head: "head",
    changes: COLLECTED.changes,
    conflict: { files: ["a"] },
    next: repair.next,
    repairsUsed: 2,
  };
  const task = blockedAt("verifying", { kind: "failed" }, { ...work, attempts: 3 });

  expect(move(task, startedOver(task))).toEqual(aTask({ epoch: 2, attempts: 3, since: 1 }));
});
