import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { hashOf } from "./hash.ts";

/** How much of each end is kept of a log that is cut. */
export const KEPT_END = 1024 * 1024;
const LARGEST_CHUNK = 512 * 1024;
const STAMPED = 4096;
/** An escape that is longer than this is taken never to end. */
const LONGEST_ESCAPE = 4096;
const OPEN_ENDING =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: it finds the start of an escape
  /(?:\x1b(?:\[[0-?]*[ -/]*|\][^\x07\x1b\n]*\x1b?)?|\r|[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})$/;

export interface LogChunk {
  text: string;
  /** Where it begins. It is 0 for an offset past the end, since the log has then been cut. */
  offset: number;
  nextOffset: number;
  /** More can be read at once. */
  more: boolean;
  /** Null while the log is short. When it changes after that, the log has been cut and earlier offsets are void. */
  stamp: string | null;
}

/** How many bytes are whole: no part of a character, an escape or a CRLF is at their end. */
function wholeLength(bytes: Buffer): number {
  const ending = bytes.subarray(-LONGEST_ESCAPE).toString("latin1");
  return bytes.length - (OPEN_ENDING.exec(ending)?.[0].length ?? 0);
}

/** A bounded part of a log. A carriage return becomes a line break, since only a terminal can write over a line. */
export function readChunk(path: string, wanted: number, mayGrow: boolean, limit = LARGEST_CHUNK): LogChunk {
  const file = openSync(path, "r");
  const read = (start: number, length: number): Buffer => {
    const bytes = Buffer.alloc(length);
    return bytes.subarray(0, readSync(file, bytes, 0, length, start));
  };
  try {
    // A cut writes over this part. It is read first, so a cut during the rest shows in the next chunk.
    const stamped = read(KEPT_END, STAMPED);
    const { size } = fstatSync(file);
    const start = wanted > size ? 0 : wanted;
    const bytes = read(start, Math.min(limit, size - start));
    const more = start + limit < size;
    const end = more || mayGrow ? wholeLength(bytes) : bytes.length;
    const skipped = start === 0 ? 0 : (/^[\x80-\xbf]{0,3}/.exec(bytes.toString("latin1", 0, 3))?.[0].length ?? 0);
    return {
      text: bytes.toString("utf8", skipped, end).replace(/\r\n?/g, "\n"),
      offset: start,
      nextOffset: start + end,
      more,
      stamp: stamped.length === STAMPED ? hashOf(stamped.toString("latin1")).slice(0, 12) : null,
    };
  } finally {
    closeSync(file);
  }
}
