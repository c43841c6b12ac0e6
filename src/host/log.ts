import { appendFileSync, truncateSync } from "node:fs";
import { redact } from "../core/secrets.ts";
import { oneLine, printable } from "../core/text.ts";
import { readFrom, sizeOf } from "../system/files.ts";
import { KEPT_END } from "../system/log-chunk.ts";

const MIB = 1024 * 1024;
const LARGEST_LOG = 64 * MIB;
const TAIL = 2048;
const LOOK_AFTER = { flood: 25, quiet: 1000 };

/** Cuts the middle out of a log that has grown too large. Its writers append, so they go on at the new end. */
export function boundLog(path: string): void {
  if (sizeOf(path) <= LARGEST_LOG) return;
  const { bytes } = readFrom(path, -KEPT_END);
  truncateSync(path, KEPT_END);
  appendFileSync(path, Buffer.concat([Buffer.from("\n[… cut: the log passed 64 MiB …]\n"), bytes]));
}

/**
 * Bounds a log that another process writes, until the result is called. A flood can write a gigabyte in a second, so a
 * log that grows fast is looked at often.
 */
export function keepBounded(path: string): () => void {
  let timer: NodeJS.Timeout;
  const lookAfter = (pause: number, before: number): void => {
    timer = setTimeout(() => {
      const isFlooded = sizeOf(path) - before > MIB;
      boundLog(path);
      lookAfter(isFlooded ? LOOK_AFTER.flood : Math.min(2 * pause, LOOK_AFTER.quiet), sizeOf(path));
    }, pause);
  };
  lookAfter(LOOK_AFTER.flood, 0);
  return () => {
    clearTimeout(timer);
    boundLog(path);
  };
}

/** The log, or its two ends when it is large. */
export function readLog(path: string): string {
  if (sizeOf(path) <= 2 * KEPT_END) return readFrom(path, 0).bytes.toString();
  return `${readFrom(path, 0, KEPT_END).bytes}\n[… cut …]\n${readFrom(path, -KEPT_END).bytes}`;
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
