import { appendFileSync, closeSync, openSync, readSync, statSync, truncateSync } from "node:fs";
import { oneLine } from "../core/text.ts";
import { readFrom } from "../system/files.ts";

const MIB = 1024 * 1024;
const LARGEST_LOG = 64 * MIB;
const KEPT_END = MIB;

function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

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

export function lastLine(path: string): string {
  const lines = readFrom(path, -2048)
    .bytes.toString()
    .split(/[\r\n]+/);
  return lines.map((line) => oneLine(line, 200)).findLast(Boolean) ?? "";
}
