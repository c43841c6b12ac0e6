import type { Instant, TaskStatus } from "../core/task.ts";
import type { Store } from "./store.ts";
import { Table } from "./table.ts";

/** One line of a plan's history. */
export interface PlanEvent {
  id: number;
  plan: string;
  task: string | null;
  kind: TaskStatus | "note" | "warning" | "question" | "settled";
  text: string;
  at: Instant;
}

const events = new Table<PlanEvent>("events", []);

export function recordEvent(store: Store, event: Omit<PlanEvent, "id" | "at">): void {
  events.insert(store, { ...event, at: store.now() });
}

export function eventsAfter(store: Store, plan: string, id: number): PlanEvent[] {
  return events.all(store, "WHERE plan = ? AND id > ? AND kind != 'settled' ORDER BY id", plan, id);
}

/** Whether anything has happened in the plan since it last came to rest. A warning may be about that very rest. */
export function hasMovedSinceSettling(store: Store, plan: string): boolean {
  return events.first(store, "WHERE plan = ? AND kind != 'warning' ORDER BY id DESC", plan)?.kind !== "settled";
}

/** The events after `id` that a person may want to be told of. */
export function eventsToNotify(store: Store, plan: string, id: number): PlanEvent[] {
  return events.all(
    store,
    "WHERE plan = ? AND id > ? AND kind IN ('question', 'blocked', 'settled') ORDER BY id",
    plan,
    id,
  );
}

export function lastEventId(store: Store, plan: string): number {
  return events.first(store, "WHERE plan = ? ORDER BY id DESC", plan)?.id ?? 0;
}
