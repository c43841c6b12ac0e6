import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { printable } from "../core/text.ts";
import { KEPT_END, readChunk } from "./log-chunk.ts";

function logOf(content: string | Buffer): string {
  const folder = mkdtempSync(join(tmpdir(), "towline-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "log"), content);
  return join(folder, "log");
}

test("wherever a chunk ends, no character, escape or CRLF is split", () => {
  const path = logOf("é€😀\x1b[31mred\x1b[0m\r\n\x1b]0;t\x1b\\a\rb\n".repeat(9));
  for (let limit = 8; limit < 60; limit++) {
    let text = "";
    for (let chunk = { nextOffset: 0, more: true, text }; chunk.more; text += printable(chunk.text))
      chunk = readChunk(path, chunk.nextOffset, false, limit);
    expect(text).toBe("é€😀red\na\nb\n".repeat(9));
  }
});

test("half an escape is held back only while the log may grow", () => {
  const path = logOf("ok\x1b[3");
  expect(readChunk(path, 0, true)).toMatchObject({ text: "ok", nextOffset: 2, more: false });
  expect(readChunk(path, 0, false).nextOffset).toBe(5);
});

test("an offset inside a character skips the rest of it", () => {
  expect(readChunk(logOf("😀a"), 1, false).text).toBe("a");
});

test("a cut shows, whether or not the log has grown past the offset again", () => {
  const start = "a".repeat(KEPT_END);
  const before = readChunk(logOf(start + "b".repeat(9000)), KEPT_END, true);
  expect(readChunk(logOf(start + "b".repeat(20_000)), before.nextOffset, true).stamp).toBe(before.stamp);
  expect(readChunk(logOf(`${start}[cut]${"b".repeat(20_000)}`), before.nextOffset, true).stamp).not.toBe(before.stamp);
  expect(readChunk(logOf(start), before.nextOffset, true).offset).toBe(0);
});
