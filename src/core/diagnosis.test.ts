import { expect, test } from "vitest";
import { isInherited, resultsOf } from "./diagnosis.ts";
import { complaintsOf } from "./excerpt.ts";
import { aSpec, aTask } from "./fixtures/task.ts";

function failed(log: string, rest = {}) {
  return {
    kind: "check",
    command: "npm test",
    exitCode: 1,
    problem: "exited with 1",
    excerpt: log,
    complaints: complaintsOf(log),
    ...rest,
  };
}

const PARENT =
  "ok 1 - adds\nnot ok 2 - sorts (12.5ms)\nError: no file /tmp/x1/a at 0x7ffe1234\nnot ok 3 - parses\n# fail 2";

test.each([
  [
    "other times, paths and numbers",
    "not ok 3 - sorts (9ms)\nError: no file /tmp/y7/a at 0x55aa0000\nnot ok 4 - parses\n# fail 2",
    true,
  ],
  ["more tests that pass", `ok 1 - is new\n${PARENT}`, true],
  ["fewer failures", "not ok 2 - sorts (3ms)\n# fail 1", true],
  ["a failure of its own", `${PARENT}\nnot ok 4 - prints`, false],
  ["other output with no complaint in it", "Segmentation fault", false],
  ["other values", PARENT.replace("no file", "no file 2"), false],
  ["no output", "", false],
])("a failure with %s is the parent's: %#", (_name, log, same) => {
  const [result] = resultsOf([failed(log), failed(log, { trial: "again" }), failed(PARENT, { trial: "parent" })]);

  expect(result.onParent.same).toBe(same);
});

test("another exit code is another failure", () => {
  expect(resultsOf([failed(PARENT), failed(PARENT, { trial: "parent", exitCode: 2 })])[0].onParent.same).toBe(false);
});

test.each([
  ["npm test", 1, true],
  ["test ! -f broken", 1, true],
  ["test -f done", 2, true],
  ["test -f done", 1, false],
  ["test -f $TOWLINE_TASK", 2, false],
])("`%s`, failing alike on the parent in a plan of %i, is inherited: %s", (command, count, expected) => {
  const job = failed("", { command, onParent: { same: true } });

  expect(isInherited(aTask({ spec: aSpec({}, { checks: [command] }) }), job, count)).toBe(expected);
  expect(isInherited(aTask({ spec: aSpec({ checks: [command] }) }), job, count)).toBe(false);
});
