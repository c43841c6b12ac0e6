import { type FSWatcher, readdirSync, watch } from "node:fs";
import { join } from "node:path";
import { stampOf } from "./files.ts";

const LOOK_EVERY = 1000;

/** Calls `onWrite` for each file of the folder that has changed since the last call. */
export function writeFinder(folder: string, onWrite: (name: string) => void): () => void {
  const stamps = (): Map<string, string> => {
    try {
      return new Map(readdirSync(folder).map((name) => [name, stampOf(join(folder, name))]));
    } catch {
      return new Map();
    }
  };
  let known = stamps();
  return () => {
    const before = known;
    known = stamps();
    for (const [name, stamp] of known) if (before.get(name) !== stamp) onWrite(name);
  };
}

/** For files that their writers keep open. macOS may not tell a folder's watcher of those until they are closed. */
export function watchWrites(folder: string, onWrite: (name: string | null) => void): FSWatcher {
  const watcher = watch(folder, (_event, name) => onWrite(name));
  if (process.platform !== "darwin") return watcher;
  const timer = setInterval(writeFinder(folder, onWrite), LOOK_EVERY).unref();
  const stop = (): void => clearInterval(timer);
  return watcher.once("close", stop).once("error", stop);
}
