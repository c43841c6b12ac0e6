import { expect, test } from "vitest";
import { cutToBytes } from "./bytes.ts";
import { fitPage } from "./catalog.ts";

test.for([
  ["abcdefgh", "abcdefgh"],
  ["abcdefghi", "abcde…"],
  ["🙂🙂", "🙂🙂"],
  ["ab🙂🙂", "ab…"],
  ["語語語", "語…"],
])("%s within eight bytes is %s", ([whole, text]) => {
  expect(cutToBytes(whole, 8)).toEqual({ text, isCut: text !== whole });
});

test("a page may fill the reply to its last byte, cursor included, and no more", () => {
  const page = (padding: number) =>
    fitPage([{ id: "a" }, { id: "é" }, { id: "c".repeat(50) }], (index) => `after-${index}`, {
      rest: "x".repeat(padding),
    });
  const printed = '{"ok":true,"data":{"tasks":[{"id":"a"},{"id":"é"}],"nextCursor":"after-1","rest":""}}\n';
  const room = 32 * 1024 - Buffer.byteLength(printed);

  expect(page(room)).toMatchObject({ tasks: [{ id: "a" }, { id: "é" }], nextCursor: "after-1" });
  expect(page(room + 1)).toMatchObject({ tasks: [{ id: "a" }], nextCursor: "after-0" });
  expect(() => page(room + 13)).toThrow(expect.objectContaining({ code: "too_large", fix: "towline task show a" }));
});
