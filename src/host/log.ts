import { appendFileSync, closeSync, openSync, readSync, truncateSync } from "node:fs";
import { redact } from "../core/secrets.ts";
import { oneLine, printable } from "../core/text.ts";
import { readFrom, sizeOf } from "../system/files.ts";
import { KEPT_END } from "../system/log-chunk.ts";

const MIB = 1024 * 1024;
const LARGEST_LOG = 64 * MIB;
const TAIL = 2048;

/** Cuts the middle out of a log that has grown too large. Its writers append, so they go on at the new end. */
export function boundLog(path: string): void {
  if (sizeOf(path) <= LARGEST_LOG) return;
  const { bytes } = readFrom(path, -KEPT_END);
  truncateSync(path, KEPT_END);
  appendFileSync(path, Buffer.concat([Buffer.from("\n[… cut: the log passed 64 MiB …]\n"), bytes]));
}

/** The log, or its two ends when it is large. */
export function readLog(path: string): string {
  if (sizeOf(path) <= 2 * KEPT_END) return readFrom(path, 0).bytes.toString();
  const start = Buffer.alloc(KEPT_END);
  const file = openSync(path, "r");
  readSync(file, start);
  closeSync(file);
  return `${start}\n[… cut …]\n${readFrom(path, -KEPT_END).bytes}`;
}

/** With no secret in it, whole or in part. `isTail` says that the text's start is missing. */
export function lastLineOf(text: string, secrets: readonly string[], isTail: boolean): string {
  // A colour can split a secret, and a tail can begin in the middle of one.
  const masked = redact(printable(text.replace(/\r\n?/g, "\n")), secrets);
  const lines = (isTail ? masked.replace(/^\S{1,256}/, "") : masked).split("\n");
  return oneLine(lines.findLast((line) => line.trim()) ?? "", 200);
}

export function lastLine(path: string, secrets: readonly string[] = []): string {
  return lastLineOf(readFrom(path, -TAIL).bytes.toString(), secrets, sizeOf(path) > TAIL);
}
