import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { isSentence } from "./request.ts";

const folder = mkdtempSync(join(tmpdir(), "towline-"));
for (const name of ["README.md", "release plan.yaml"]) writeFileSync(join(folder, name), "");
mkdirSync(join(folder, "examples"));
afterAll(() => rmSync(folder, { recursive: true }));

test.each([
  "add tags",
  "add examples",
  "fix the typo in README.md",
  "port the server to Next.js",
  "move lib/a.ts into src/core",
  "add a CHANGELOG.md.",
  "给笔记添加标签",
])("%s is a sentence", (text) => expect(isSentence(text, folder)).toBe(true));

test.each(["plan.yaml", "tags", "release plan.yaml", "./my plan", "/no such/plan", "计划.md"])(
  "%s names a file",
  (text) => expect(isSentence(text, folder)).toBe(false),
);

test.each([
  ["release plan", 'Did you mean "release plan.yaml"?'],
  ["relaese plan.yam", 'Did you mean "release plan.yaml"?'],
  ["docs/next release", "full stop"],
  ["Plan for the third quarter.md", "full stop"],
  ["add a CHANGELOG.md", "full stop"],
])("%s is refused", (text, advice) => expect(() => isSentence(text, folder)).toThrow(advice));

test("a sentence may be longer than any path, but is bounded", () => {
  expect(isSentence("word ".repeat(1000), folder)).toBe(true);
  expect(() => isSentence("word ".repeat(2000), folder)).toThrow("Put a longer one in a .txt file");
});
