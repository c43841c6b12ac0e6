import fc from "fast-check";
import { expect, test } from "vitest";
import { excerptOf } from "./excerpt.ts";

const steps = (count, name = "step") => Array.from({ length: count }, (_, index) => `${name} ${index}`);
const buried = (...lines) => [...steps(100), ...lines, ...steps(100, "later")].join("\n");

const COMPLAINTS = [
  "not ok 3 - adds a tag",
  "src/a.ts(3,1): error TS2304: Cannot find name 'x'.",
  "TypeError: x is not a function",
  "FAILED tests/test_a.py::test_one",
  "Traceback (most recent call last):",
  "thread 'main' panicked at src/main.rs:2:5",
  "--- FAIL: TestAdd (0.00s)",
  " × adds a tag",
];

test("a short log is kept whole", () => {
  const log = [...steps(20), "error: no", ...steps(39)].join("\n");

  expect(excerptOf(`${log}\n`)).toBe(log);
});

test("any log gives a bounded excerpt that a terminal will not obey", () => {
  const line = fc.oneof(fc.string({ unit: "binary-ascii" }), fc.constantFrom(...COMPLAINTS, "error ".repeat(999)));
  const runs = fc.array(fc.tuple(line, fc.nat(30)), { maxLength: 60, size: "max" });
  fc.assert(
    fc.property(runs, (parts) => {
      const lines = excerptOf(parts.map(([text, count]) => `${text}\n`.repeat(count)).join("")).split("\n");
      expect(lines.length).toBeLessThanOrEqual(100);
      expect(lines.filter((text) => text.length > 300 || /[^\t\P{Cc}]/u.test(text))).toEqual([]);
    }),
    { seed: 1 },
  );
});

test("the first failure and the last line are kept, and every cut is counted", () => {
  const later = fc.array(fc.constantFrom("error: another", ...steps(9)), { maxLength: 500, size: "max" });
  fc.assert(
    fc.property(fc.nat(500), fc.constantFrom(...COMPLAINTS), later, (before, first, after) => {
      const log = [...steps(before), first, ...after, "the end"];
      const lines = excerptOf(log.join("\n")).split("\n");
      expect(lines).toContain(first);
      expect(lines.at(-1)).toBe("the end");
      const counts = lines.map((line) => Number(/^\[… (\d+) lines? cut …\]$/.exec(line)?.[1] ?? 1));
      expect(counts.reduce((sum, count) => sum + count)).toBe(log.length);
    }),
    { seed: 2 },
  );
});

test.each([
  "ok 1 - reports an error",
  "  ✓ fails on bad input, as expected",
  "test an_error ... ok",
  "\x1b[32m✓ an error",
])("passing tests such as %j do not crowd out the failure", (passing) => {
  expect(excerptOf(buried(...Array(200).fill(passing), "not ok 201 - the one"))).toContain("the one");
});

test("a failure in colour is found", () => {
  expect(excerptOf(buried("\x1b[1m\x1b[31mFAIL\x1b[0m a.test.js"))).toContain("\nFAIL a.test.js\n");
});

test("with no complaint, the end is kept", () => {
  expect(excerptOf(steps(100).join("\n")).split("\n")).toEqual(["[… 40 lines cut …]", ...steps(100).slice(40)]);
});

test("only the last drawing of a line counts, however the line ends", () => {
  expect(excerptOf("10%\r50%\r100%\r\nerror: no\r\r\nend")).toBe("100%\nerror: no\nend");
});
