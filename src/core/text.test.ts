import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import {
  clip,
  fillTemplate,
  formatDuration,
  listOf,
  oneLine,
  plural,
  printable,
  shellWord,
  typedFlags,
} from "./text.ts";

test("a shell reads any word back as it was", () => {
  const unit = fc.constantFrom(..."ab '\"\\$`*?[]{}()~#=%,:!-\n\té🚢");
  const words = ["", "~", "*", "$0", ...fc.sample(fc.string({ unit, maxLength: 6 }), { seed: 1, numRuns: 2000 })];

  const printed = execFileSync("/bin/sh", ["-c", `printf '%s\\0' ${words.map(shellWord).join(" ")}`]);

  expect(printed.toString().split("\0").slice(0, -1)).toEqual(words);
});

test("a plain word is not quoted", () => {
  expect(shellWord("towline/zażółć/1.1")).toBe("towline/zażółć/1.1");
});

test("printable text has no control character but tab and newline", () => {
  const unit = fc.oneof(fc.constantFrom("\x1b", "[", "]", "0m", "\x9b", "\u202e"), fc.string({ unit: "binary-ascii" }));
  fc.assert(
    fc.property(fc.string({ unit }), (text) => {
      expect(printable(text)).not.toMatch(/[^\t\n\P{Cc}]|\u202e/u);
    }),
    { seed: 2, numRuns: 500 },
  );
});

test("colours and links go, and their text stays", () => {
  expect(printable("\x1b[1;31mred\x1b[0m\t\x1b]8;;file:///a\x1b\\link\x1b]8;;\x07\né")).toBe("red\tlink\né");
});

test("a clip keeps to its limit, marks its cut and splits no character", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "🚢"), maxLength: 20 });
  fc.assert(
    fc.property(text, fc.integer({ min: 1, max: 20 }), (whole, limit) => {
      const clipped = clip(whole, limit);
      expect(clipped.length).toBeLessThanOrEqual(limit);
      expect(clipped.isWellFormed()).toBe(true);
      expect(clipped).toBe(whole.length <= limit ? whole : `${whole.slice(0, clipped.length - 1)}…`);
    }),
    { seed: 3, numRuns: 500 },
  );
});

test("one line is one line", () => {
  expect(oneLine("  first\r\n\tsecond \x1b[0m third", 16)).toBe("first second th…");
});

test("counts and lists read as English", () => {
  expect([0, 1, 1200].map((count) => plural(count, "task"))).toEqual(["0 tasks", "1 task", "1,200 tasks"]);
  expect(["", "a", "ab", "abc", "abcde"].map((items) => listOf([...items], 3))).toEqual([
    "",
    "a",
    "a and b",
    "a, b and c",
    "a, b, c and 2 more",
  ]);
});

test.each([
  [59_400, "59s"],
  [59_600, "1m00s"],
  [3_599_000, "59m59s"],
  [3_599_600, "1h00m"],
  [90_300_000, "25h05m"],
])("%i ms is %s", (milliseconds, text) => {
  expect(formatDuration(milliseconds)).toBe(text);
});

test("a template is filled once, and only with the values given", () => {
  expect(fillTemplate("{{ title }} {{task}} {{constructor}}", { title: "{{task}} $&", task: "a" })).toBe(
    "{{task}} $& a {{constructor}}",
  );
});

test("flags are typed as they were given", () => {
  const given = { extraUsage: true, fresh: false, until: undefined, budget: "5", approve: ["npm test", "true"] };
  expect(typedFlags(given).join(" ")).toBe("--extra-usage --budget 5 --approve 'npm test' --approve true");
});
