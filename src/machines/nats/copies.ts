import { appendFileSync, existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { LAUNCH_FILES } from "../../host/protocol.ts";
import { sizeOf } from "../../system/files.ts";
import { type Event, SHIPPED_FILE } from "./wire.ts";

/** Of a launch's journal and logs, by name. */
export function sizesIn(folder: string): Record<string, number> {
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => SHIPPED_FILE.test(name)) : [];
  return Object.fromEntries(names.map((name) => [name, sizeOf(join(folder, name))]));
}

/** Adds what is new in some bytes to the copy of their file. False when earlier ones have not arrived. */
export function addBytes(folder: string, { file, from, base64, isAnew }: Extract<Event, { type: "bytes" }>): boolean {
  const path = join(folder, file);
  const bytes = Buffer.from(base64, "base64");
  mkdirSync(folder, { recursive: true });
  if (isAnew && file !== LAUNCH_FILES.journal) writeFileSync(path, "");
  const size = sizeOf(path);
  if (from <= size) appendFileSync(path, bytes.subarray(size - from));
  return from <= size;
}
