import { advance, type HostEvent } from "../core/launch.ts";
import { attempts } from "../store/attempts.ts";
import { launches } from "../store/launches.ts";
import type { Store } from "../store/store.ts";

/** Events and the offset past them are stored together, so each event counts exactly once. */
export function ingest(store: Store, id: string, events: readonly HostEvent[], offset: number): void {
  store.write(() => {
    const launch = launches.get(store, id);
    if (!launch.open) return;
    const progress = events.reduce(advance, launch.progress);
    launches.update(store, id, { progress, offset });
    if (!events.some(({ type }) => type === "session" || type === "turn-ended")) return;
    const attempt = attempts.find(store, launch.attempt);
    if (attempt?.endedAt === null)
      attempts.update(store, attempt.id, { session: progress.session, turn: progress.turn });
  });
}
