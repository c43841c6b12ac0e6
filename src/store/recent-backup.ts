import { statSync } from "node:fs";
import type { Instant } from "../core/task.ts";
import type { Home } from "../system/home.ts";
import { backUp, makeBackupFolder, recentBackup } from "./backups.ts";
import { explainDamage } from "./damage.ts";
import { connectToStore } from "./store.ts";

/** A store up to this size is copied in a moment. A larger one is copied less often. */
const SMALL = 16 * 2 ** 20;
const LARGE_EVERY = 60 * 60_000;

function isDue(home: Home, now: Instant): boolean {
  const [store, log, backup] = [home.store, `${home.store}-wal`, recentBackup(home)].map((path) =>
    statSync(path, { throwIfNoEntry: false }),
  );
  if (!store || !backup) return store !== undefined;
  // The clock has been set back, so the times say nothing.
  if (backup.mtimeMs > now) return true;
  const hasChanged = Math.max(store.mtimeMs, log?.size ? log.mtimeMs : 0) >= backup.mtimeMs;
  return hasChanged && (store.size <= SMALL || now - backup.mtimeMs >= LARGE_EVERY);
}

/** For the holder of the home's lock. */
export function renewRecentBackup(home: Home, now: Instant): void {
  if (!isDue(home, now)) return;
  const connection = connectToStore(home, true);
  try {
    makeBackupFolder(home);
    backUp(connection, recentBackup(home));
  } catch (error) {
    throw explainDamage(home, error);
  } finally {
    connection.close();
  }
}
