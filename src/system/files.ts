import {
  closeSync,
  fstatSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { hasCode } from "../core/errors.ts";

export function unlessMissing<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR")) return undefined;
    throw error;
  }
}

export function readIfPresent(path: string): string | undefined {
  return unlessMissing(() => readFileSync(path, "utf8"));
}

/** The bytes from `offset` to the end, or `most` of them; a negative offset counts from the end. A missing file has none. */
export function readFrom(path: string, offset: number, most = Infinity): { bytes: Buffer; start: number } {
  const file = unlessMissing(() => openSync(path, "r"));
  if (file === undefined) return { bytes: Buffer.alloc(0), start: 0 };
  try {
    const { size } = fstatSync(file);
    const start = offset < 0 ? Math.max(0, size + offset) : Math.min(offset, size);
    const bytes = Buffer.alloc(Math.min(size - start, most));
    return { bytes: bytes.subarray(0, readSync(file, bytes, 0, bytes.length, start)), start };
  } finally {
    closeSync(file);
  }
}

/** Changes whenever the file does. Empty for a file that is missing. */
export function stampOf(path: string): string {
  const stat = unlessMissing(() => lstatSync(path));
  return stat ? `${stat.size}:${stat.mtimeMs}` : "";
}

/** A reader sees the old text or the new, never a part. */
export function replaceFile(path: string, text: string): void {
  const draft = `${path}.${process.pid}.tmp`;
  writeFileSync(draft, text, { mode: 0o600 });
  renameSync(draft, path);
}

export function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

/** Lends `work` the path of a file to be, in a folder that only the user may enter. */
export async function withScratchFile<Result>(
  folder: string,
  work: (file: string) => Promise<Result>,
): Promise<Result> {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const own = mkdtempSync(`${folder}/`);
  try {
    return await work(`${own}/file`);
  } finally {
    rmSync(own, { recursive: true, force: true });
  }
}
