import { expect, test } from "vitest";
import { parseSize } from "./disk.ts";

test.each([
  ["500MB", 500e6],
  ["1.5 gb", 1.5e9],
  ["2GiB", 2 ** 31],
  ["3G", 3e9],
  ["0", 0],
  ["5", undefined],
  ["-1GB", undefined],
  ["1 lot", undefined],
])("%s is %s bytes", (text, bytes) => {
  expect(parseSize(text)).toBe(bytes);
});
