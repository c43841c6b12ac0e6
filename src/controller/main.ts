import { renewRecentBackup } from "../store/recent-backup.ts";
import { takeLock } from "../store/sqlite.ts";
import { openStore } from "../store/store.ts";
import { Home } from "../system/home.ts";
import { announceStart } from "../system/programs.ts";
import { logError } from "./log.ts";
import { Service } from "./service.ts";

/** Long enough for a controller that is leaving, or a command that is migrating the store. */
const LOCK_WAIT = 100;
const BACKUP_EVERY = 10 * 60_000;

/** No work may stop for want of a backup. */
function backUp(home: Home): void {
  try {
    renewRecentBackup(home, Date.now());
  } catch (error) {
    logError("backup", error);
  }
}

async function main(home: Home): Promise<void> {
  const lock = takeLock(home.lock, LOCK_WAIT);
  if (!lock) return;
  const store = openStore(home, { holdsLock: true });
  await new Service(home, store, () => {
    store.close();
    // Under the lock, so that nothing writes to the home once `controller stop` has returned.
    backUp(home);
    lock.release();
    process.exit();
  }).start();
  setInterval(() => backUp(home), BACKUP_EVERY).unref();
  announceStart();
}

void main(new Home(process.argv[2] ?? ""));
