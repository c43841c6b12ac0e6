import { isUtf8 } from "node:buffer";
import { type FileFaults, Refusal, WHOLE_FILE } from "./faults.ts";
import { MAX_BYTES, tooLarge } from "./limits.ts";

type Encoding = "UTF-8" | "UTF-16LE" | "UTF-16BE";

const SAVE_AS_UTF8 = "Save the file as UTF-8.";

/** The file's text, with no byte-order mark and `\n` for every line ending. Faults in `file` then point into it. */
export function decode(source: Uint8Array, file: FileFaults): string {
  if (source.length > MAX_BYTES) throw tooLarge();
  const bytes = Buffer.from(source.buffer, source.byteOffset, source.length);
  const encoding = encodingOf(bytes);
  const { text, invalidAt } = encoding === "UTF-8" ? fromUtf8(bytes) : fromUtf16(bytes, encoding);
  file.text = tidy(text);
  if (invalidAt >= 0) {
    throw new Refusal(tidy(text.slice(0, invalidAt)).length, `this is not valid ${encoding} text.`, SAVE_AS_UTF8);
  }
  const nul = file.text.indexOf("\0");
  if (nul >= 0) throw nulCharacter(nul);
  return file.text;
}

export function nulCharacter(at: number): Refusal {
  return new Refusal(at, "there is a NUL character here.", "Remove it: no command, path or name can hold one.");
}

function tidy(text: string): string {
  return text.replace(/^\ufeff+/, "").replace(/\r\n?/g, "\n");
}

function encodingOf(bytes: Buffer): Encoding {
  const start = bytes.toString("hex", 0, 4);
  if (start === "fffe0000" || start === "0000feff") throw new Refusal(WHOLE_FILE, "this file is UTF-32.", SAVE_AS_UTF8);
  if (start.startsWith("fffe")) return "UTF-16LE";
  if (start.startsWith("feff")) return "UTF-16BE";

  // With no mark, UTF-16 shows in the zero half of each ASCII character.
  const sample = bytes.subarray(0, 4096);
  let even = 0;
  let odd = 0;
  for (const [index, byte] of sample.entries()) {
    if (byte === 0 && index % 2 === 0) even++;
    else if (byte === 0) odd++;
  }
  // Text in another script has few of those, but then it is not UTF-8 either.
  const enough = isUtf8(bytes) ? sample.length / 8 : 1;
  if (Math.abs(even - odd) <= enough) return "UTF-8";
  return odd > even ? "UTF-16LE" : "UTF-16BE";
}

function fromUtf8(bytes: Buffer): { text: string; invalidAt: number } {
  const text = bytes.toString("utf8");
  if (isUtf8(bytes)) return { text, invalidAt: -1 };
  const rewritten = Buffer.from(text);
  const differs = bytes.findIndex((byte, index) => byte !== rewritten[index]);
  return { text, invalidAt: bytes.toString("utf8", 0, differs < 0 ? bytes.length : differs).length };
}

function fromUtf16(bytes: Buffer, encoding: Encoding): { text: string; invalidAt: number } {
  const units = Buffer.from(bytes.subarray(0, bytes.length - (bytes.length % 2)));
  const text = (encoding === "UTF-16BE" ? units.swap16() : units).toString("utf16le");
  return { text, invalidAt: units.length < bytes.length ? text.length : text.search(/\p{Surrogate}/u) };
}
