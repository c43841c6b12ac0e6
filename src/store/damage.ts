import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf, TowlineError } from "../core/errors.ts";
import { shellWord } from "../core/text.ts";
import { sizeOf } from "../system/files.ts";
import type { Home } from "../system/home.ts";
import { newestBackup } from "./backups.ts";
import { isDamage } from "./sqlite.ts";

/** Whether the home holds something that only comes after a store. */
export function hasHadStore(home: Home): boolean {
  const log = `${home.store}-wal`;
  // Beside a file that has its header, the log may be that of a first store which is still being made.
  const isLogAlone = (): boolean => existsSync(log) && sizeOf(log) > 0 && sizeOf(home.store) === 0;
  return existsSync(home.mirrors) || newestBackup(home) !== undefined || isLogAlone();
}

/** Deletes nothing. Pasted a second time, it stops at `mkdir`, and so cannot undo later work. */
function restoreCommand(home: Home, backup: string): string {
  const aside = shellWord(join(home.root, `damaged-${Date.now()}`));
  return [
    `mkdir -m 700 ${aside}`,
    "towline controller stop",
    // A write-ahead log that stayed would be played into the backup.
    `find ${shellWord(home.root)} -maxdepth 1 -name 'towline.db*' -exec mv {} ${aside} \\;`,
    `cp ${shellWord(backup)} ${shellWord(home.store)}`,
  ].join(" && ");
}

/** `what` completes "The store is". */
export function damagedStore(home: Home, what: string): TowlineError {
  const backup = newestBackup(home);
  const cause = `The store ${home.store} is ${what}. Your branches and worktrees are as they were.`;
  if (!backup) {
    const advice = `There is no backup in ${home.backups}. Put back a copy of your own, or keep this home and use another.`;
    return new TowlineError("store", `${cause}\n${advice}`, `export TOWLINE_HOME=${shellWord(`${home.root}-new`)}`);
  }
  const advice = `The newest backup is ${backup.path}, of ${new Date(backup.at).toISOString()}. It knows of nothing later.`;
  return new TowlineError("store", `${cause}\n${advice}`, restoreCommand(home, backup.path));
}

/** SQLite's word that the file is unsound, as the user needs it. Any other error is given back as it is. */
export function explainDamage(home: Home, error: unknown): unknown {
  return isDamage(error) ? damagedStore(home, `damaged (${messageOf(error)})`) : error;
}
