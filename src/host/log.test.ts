import {
  appendFileSync,
  closeSync,
  openSync,
  readFileSync,
  statSync,
  truncateSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { testFolder } from "../system/fixtures/folder.ts";
import { boundLog, lastLine, readLog } from "./log.ts";

const MIB = 1024 * 1024;

function logOf(text) {
  const path = join(testFolder(), "check.log");
  writeFileSync(path, text);
  return path;
}

function logOfSize(size) {
  const path = logOf("start\n");
  truncateSync(path, size - "end\n".length);
  appendFileSync(path, "end\n");
  return path;
}

const withoutFilling = (text) => text.replace(/\0+/g, "");

test("a log that is not there is empty", () => {
  const path = join(testFolder(), "missing.log");

  boundLog(path);

  expect([readLog(path), lastLine(path)]).toEqual(["", ""]);
});

test("a log within the bound is left alone", () => {
  const path = logOfSize(64 * MIB);

  boundLog(path);

  expect(statSync(path).size).toBe(64 * MIB);
});

test("a log past the bound keeps its two ends, and its writer goes on", () => {
  const path = logOfSize(64 * MIB + 1);
  const writer = openSync(path, "a");

  boundLog(path);
  writeSync(writer, "more\n");
  closeSync(writer);

  expect(statSync(path).size).toBeLessThan(3 * MIB);
  expect(withoutFilling(readFileSync(path, "utf8"))).toBe("start\n\n[… cut: the log passed 64 MiB …]\nend\nmore\n");
});

test("a small log is read whole, and a large one by its two ends", () => {
  expect(readLog(logOfSize(2 * MIB)).length).toBe(2 * MIB);

  const text = readLog(logOfSize(10 * MIB));
  expect(text.length).toBeLessThan(2 * MIB + 100);
  expect(withoutFilling(text)).toBe("start\n\n[… cut …]\nend\n");
});

test.each([
  ["one\ntwo\n\n  \n", "two"],
  ["10%\r50%\r", "50%"],
  ["\x1b[32mpassed\x1b[0m\n\x1b[?25h", "passed"],
])("the last line of %j is %j", (text, line) => {
  expect(lastLine(logOf(text))).toBe(line);
});

test("a long last line is clipped", () => {
  expect(lastLine(logOf("x".repeat(10_000)))).toBe(`${"x".repeat(199)}…`);
});

test.each([
  ["is coloured", "key hunter2\x1b[1m-secret\n"],
  ["lies across the clip", `${"x".repeat(190)} hunter2-secret`],
  ["lies across the start of what is read", `hunter2-secret ${"x ".repeat(1020)}`],
])("no part of a secret that %s is in the last line", (_, text) => {
  expect(lastLine(logOf(text), ["hunter2-secret"])).not.toMatch(/hunter|secret/);
});
