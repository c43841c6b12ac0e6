import { expect, test } from "vitest";
import { parseTime } from "./clock-time.ts";

const local = (day, hour, minute = 0) => new Date(2030, 0, day, hour, minute).getTime();

test.for([
  ["07:00", local(32, 7)],
  ["7am", local(32, 7)],
  ["23:30", local(31, 23, 30)],
  ["22:00", local(32, 22)],
  ["12am", local(32, 0)],
  ["2030-02-03T04:05", local(34, 4, 5)],
  ["7", undefined],
  ["24:00", undefined],
  ["13pm", undefined],
  ["2030-13-01T00:00", undefined],
])("at 22:00 on the last of a month, %s", ([text, expected]) => {
  expect(parseTime(text, local(31, 22))).toBe(expected);
});
