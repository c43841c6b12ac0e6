import { closeSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import { basename, dirname, parse } from "node:path";
import { hasCode, messageOf } from "../core/errors.ts";
import { Refusal, WHOLE_FILE } from "./faults.ts";
import { MAX_BYTES, tooLarge } from "./limits.ts";
import { didYouMean, nearest } from "./suggest.ts";

export interface SourceFile {
  path: string;
  bytes: Uint8Array;
}

/** Undefined when nothing is there. */
export function readSource(path: string): SourceFile | undefined {
  try {
    const stats = statSync(path);
    if (stats.isDirectory()) throw new Refusal(WHOLE_FILE, "this is a folder, not a file.", "Name a file instead.");
    if (stats.size > MAX_BYTES) throw tooLarge();
    return { path, bytes: readBounded(path) };
  } catch (error) {
    if (error instanceof Refusal) throw error;
    if (hasCode(error, "ENOENT", "ENOTDIR")) return undefined;
    throw new Refusal(WHOLE_FILE, `this file cannot be read (${messageOf(error)}).`, "Check its path and permissions.");
  }
}

/** A pipe or a device has no size to ask for, and may never end. */
function readBounded(path: string): Uint8Array {
  const descriptor = openSync(path, "r");
  try {
    const buffer = Buffer.allocUnsafe(64 * 1024);
    const chunks: Buffer[] = [];
    for (let total = 0; total <= MAX_BYTES; ) {
      const size = readSync(descriptor, buffer);
      if (size === 0) return Buffer.concat(chunks);
      chunks.push(Buffer.from(buffer.subarray(0, size)));
      total += size;
    }
    throw tooLarge();
  } finally {
    closeSync(descriptor);
  }
}

export function missingFile(path: string): Refusal {
  const meant = nearest(basename(path), neighbours(path));
  return new Refusal(WHOLE_FILE, "this file does not exist.", didYouMean(meant, "Check the path."));
}

/** The file beside it that a name with spaces may be meant for, with or without its extension. */
export function similarFile(path: string, extensions: readonly string[]): string | undefined {
  const names = neighbours(path).filter((name) => extensions.includes(parse(name).ext.toLowerCase()));
  const stems = new Map(names.map((name) => [parse(name).name, name]));
  return nearest(basename(path), names) ?? stems.get(nearest(basename(path), [...stems.keys()]) ?? "");
}

function neighbours(path: string): string[] {
  try {
    return readdirSync(dirname(path)).filter((name) => name !== basename(path));
  } catch {
    return [];
  }
}
