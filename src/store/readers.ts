import type { Instant } from "../core/task.ts";
import type { Store } from "./store.ts";
import { Table } from "./table.ts";

/** The last report that an agent's session was given. */
interface Reader {
  id: string;
  fingerprint: string;
  /** When that report was made. */
  at: Instant;
}

const KEPT = 30 * 24 * 60 * 60 * 1000;

const readers = new Table<Reader>("readers", []);

/**
 * Notes that the session has this report, and gives the fingerprint that it had before, if any. Of several that hand
 * it the same report, all but one get that report's own. So does one whose report is older than the session's.
 */
export function handOverReport(store: Store, { id, fingerprint, at }: Reader): string | undefined {
  const isKnown = (last: Reader | undefined): boolean =>
    last !== undefined && (last.fingerprint === fingerprint || last.at > at);
  // A write would wake every watcher.
  if (isKnown(readers.find(store, id))) return fingerprint;
  return store.write(() => {
    const last = readers.find(store, id);
    if (isKnown(last)) return fingerprint;
    store.run("DELETE FROM readers WHERE id = ? OR at < ?", id, at - KEPT);
    readers.insert(store, { id, fingerprint, at });
    return last?.fingerprint;
  });
}
