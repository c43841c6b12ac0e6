import { takeLock } from "../store/sqlite.ts";
import { openStore } from "../store/store.ts";
import { Home } from "../system/home.ts";
import { announceStart } from "../system/programs.ts";
import { Service } from "./service.ts";

/** Long enough for a controller that is leaving, or a command that is migrating the store. */
const LOCK_WAIT = 100;

async function main(home: Home): Promise<void> {
  const lock = takeLock(home.lock, LOCK_WAIT);
  if (!lock) return;
  const store = openStore(home, { holdsLock: true });
  await new Service(home, store, () => {
    store.close();
    lock.release();
    process.exit();
  }).start();
  announceStart();
}

void main(new Home(process.argv[2] ?? ""));
