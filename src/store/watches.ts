import type { Base } from "../core/plan.ts";
import type { Watch } from "../core/watch.ts";
import { watchInterval } from "../core/watch.ts";
import { countWatched } from "./deliveries.ts";
import type { Store } from "./store.ts";
import { Table } from "./table.ts";

export const watches = new Table<Watch>("watches", ["pause"], ["isWoken"]);

/** Has a base's forge read at once. With `isWoken`, all of it, and whatever was paused is tried again. */
export function hurryWatch(store: Store, { id, plan }: Base, { isWoken = false } = {}): void {
  const now = store.now();
  const known = watches.find(store, id);
  if (!known) watches.insert(store, { id, plan, dueAt: now, changedAt: now, isWoken, pause: null });
  else if (isWoken || !known.pause)
    watches.update(store, id, { dueAt: now, changedAt: now, ...(isWoken && { isWoken, pause: null }) });
  if (isWoken) store.run("UPDATE deliveries SET pause = NULL WHERE plan = ? AND pause IS NOT NULL", plan);
}

/** Has the next reading come as soon as a change allows, without one of its own for each of many changes. */
export function quickenWatch(store: Store, base: Base): void {
  const known = watches.find(store, base.id);
  const now = store.now();
  const soon = now + watchInterval({ quietFor: 0, pullRequests: countWatched(store, base.id), isAwaited: true });
  if (!known) hurryWatch(store, base);
  else if (!known.pause) watches.update(store, base.id, { dueAt: Math.min(known.dueAt ?? soon, soon), changedAt: now });
}

/** The watches that are to go on, the first that is due first. */
export function liveWatches(store: Store): Watch[] {
  const sql = `JOIN plans ON plans.id = watches.plan JOIN bases ON bases.id = watches.id
    WHERE dueAt IS NOT NULL AND status != 'archived' AND (status != 'cancelled' OR moving) ORDER BY dueAt`;
  return watches.all(store, sql);
}

export function watchesOf(store: Store, plan: string): Watch[] {
  return watches.all(store, "JOIN bases USING (id) WHERE watches.plan = ?", plan);
}
