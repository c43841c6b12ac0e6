import type { Readable } from "node:stream";
import { cutToDepth } from "../core/shallow.ts";

/** Far above any message that a driver needs, and room enough for a tool result that holds an image. */
export const LINE_LIMIT = 16 * 1024 * 1024;

const NEWLINE = 0x0a;

export interface LineListener {
  message(value: unknown): void;
  /** A line was over the limit, and has been dropped. */
  tooLong(): void;
}

function parse(line: Buffer): unknown {
  try {
    return cutToDepth(JSON.parse(line.toString()));
  } catch {
    // Wrapper scripts and version managers print banners on stdout.
    return undefined;
  }
}

/** Passes on each line that is JSON, and settles when the stream is over. */
export function readJsonLines(stream: Readable, listener: LineListener, limit = LINE_LIMIT): Promise<void> {
  let parts: Buffer[] = [];
  let length = 0;

  const append = (part: Buffer): void => {
    length += part.length;
    if (length <= limit) parts.push(part);
    else parts = [];
  };

  const endLine = (): void => {
    const value = parse(Buffer.concat(parts));
    if (length > limit) listener.tooLong();
    else if (value !== undefined) listener.message(value);
    parts = [];
    length = 0;
  };

  stream.on("data", (chunk: Buffer | string) => {
    let rest = typeof chunk === "string" ? Buffer.from(chunk) : chunk;
    for (let end = rest.indexOf(NEWLINE); end !== -1; end = rest.indexOf(NEWLINE)) {
      append(rest.subarray(0, end));
      endLine();
      rest = rest.subarray(end + 1);
    }
    append(rest);
  });

  return new Promise((resolve) => {
    const over = (): void => {
      endLine();
      resolve();
    };
    stream.on("end", over).on("close", over).on("error", over);
  });
}
