import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { readJsonLines } from "./json-lines.ts";

async function readByteByByte(text: string, limit?: number): Promise<unknown[]> {
  const seen: unknown[] = [];
  const stream = Readable.from([...Buffer.from(text)].map((byte) => Buffer.of(byte)));
  await readJsonLines(stream, { message: (value) => seen.push(value), tooLong: () => seen.push("too long") }, limit);
  return seen;
}

test("lines survive any split, CRLF, noise and a missing last newline", async () => {
  expect(await readByteByByte('{"a":"ż🚢"}\r\nnot json\n\n[2]')).toEqual([{ a: "ż🚢" }, [2]]);
});

test("a line over the limit is dropped, and reading goes on", async () => {
  expect(await readByteByByte('"12345678"\n"123456789"\n1\n', 10)).toEqual(["12345678", "too long", 1]);
});

test("what is nested too deep to be written out again is cut, and the rest of its message counts", async () => {
  const seen: unknown[] = [];
  const line = `{"id":1,"input":${"[".repeat(20_000)}${"]".repeat(20_000)}}\n`;

  await readJsonLines(Readable.from([line]), { message: (value) => seen.push(value), tooLong: () => {} });

  expect(JSON.stringify(seen)).toBe(`[{"id":1,"input":${"[".repeat(199)}null${"]".repeat(199)}}]`);
});
