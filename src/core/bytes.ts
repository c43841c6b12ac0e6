const MARK = "…";
const encoder = new TextEncoder();

/** In UTF-8. */
export function bytesOf(text: string): number {
  return encoder.encode(text).length;
}

export interface Cut {
  text: string;
  isCut: boolean;
}

/** At most `limit` bytes of UTF-8, in whole characters, ending in a mark when some were cut. */
export function cutToBytes(text: string, limit: number): Cut {
  const fitting = (bytes: number): number => encoder.encodeInto(text, new Uint8Array(bytes)).read;
  // No UTF-16 unit takes more than three bytes.
  if (text.length * 3 <= limit || fitting(limit) === text.length) return { text, isCut: false };
  return { text: text.slice(0, fitting(limit - bytesOf(MARK))) + MARK, isCut: true };
}

export const REPLY_BYTES = 32 * 1024;

/** The size of all that `--json` prints for this data. */
export function replyBytes(data: unknown): number {
  return bytesOf(`${JSON.stringify({ ok: true, data })}\n`);
}
