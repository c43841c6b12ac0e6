import {
  closeSync,
  existsSync,
  fsyncSync,
  futimesSync,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { join } from "node:path";
import type { Instant } from "../core/task.ts";
import { oneLine } from "../core/text.ts";
import type { Home } from "../system/home.ts";
import { type Connection, connect } from "./sqlite.ts";

export interface Backup {
  path: string;
  /** It holds all that was stored before then. */
  at: Instant;
}

export const recentBackup = (home: Home): string => join(home.backups, "recent.db");

/** The store as it was just before it was upgraded from that version. */
export const backupOfVersion = (home: Home, version: number): string => join(home.backups, `version-${version}.db`);

export function newestBackup(home: Home): Backup | undefined {
  return (existsSync(home.backups) ? readdirSync(home.backups) : [])
    .filter((name) => /^(recent|version-\d+)\.db$/.test(name))
    .map((name) => join(home.backups, name))
    .map((path) => ({ path, at: statSync(path).mtimeMs }))
    .sort((a, b) => b.at - a.at)[0];
}

export function makeBackupFolder(home: Home): void {
  mkdirSync(home.backups, { recursive: true, mode: 0o700 });
}

/** Throws unless the copy is sound. It is left in the store's own mode, so that a plain `cp` restores it. */
function finish(copy: string): void {
  const connection = connect(copy, 0);
  try {
    const verdict = connection.pragma("quick_check(1)", { simple: true });
    if (verdict !== "ok") throw Object.assign(new Error(oneLine(String(verdict), 200)), { code: "SQLITE_CORRUPT" });
    connection.pragma("journal_mode = WAL");
  } finally {
    connection.close();
  }
}

/** Only a whole and sound copy takes the place of the last. The caller must be the only one to write `path`. */
export function backUp(connection: Connection, path: string): void {
  const [copy, at] = [`${path}.partial`, new Date()];
  const discard = (): void => {
    for (const suffix of ["", "-journal", "-wal", "-shm"]) rmSync(copy + suffix, { force: true });
  };
  discard();
  const file = openSync(copy, "wx", 0o600);
  try {
    connection.prepare("VACUUM INTO ?").run(copy);
    finish(copy);
    futimesSync(file, at, at);
    fsyncSync(file);
    renameSync(copy, path);
  } finally {
    closeSync(file);
    discard();
  }
}
