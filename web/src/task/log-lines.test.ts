import { expect, test } from "vitest";
import { LogLines } from "./log-lines.ts";

const add = (log: LogLines, text: string, stamp: string | null = null, offset = log.offset) =>
  log.append({ text, offset, nextOffset: offset + text.length, more: false, stamp });

test("a line may come in parts", () => {
  const log = new LogLines();
  for (const text of ["on", "", "e\n", "\ntw", "o"]) add(log, text);
  expect(log.lines).toEqual(["one", "", "two"]);
});

test("a cut is noticed by its stamp or its offset", () => {
  const log = new LogLines();
  expect([add(log, "a"), add(log, "b", "x"), add(log, "c", "y"), add(log, "d", "x", 0)]).toEqual([
    true,
    true,
    false,
    false,
  ]);
  expect(log.lines).toEqual(["ab"]);
});

test("the oldest lines are dropped, and counted", () => {
  const log = new LogLines(0, 5);
  add(log, "1\n2\n3\n4\n5\n6\n");
  expect(log).toMatchObject({ lines: ["3", "4", "5", "6"], dropped: 2 });
});
