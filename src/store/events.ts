import type { FindingKind } from "../core/report/finding.ts";
import type { Instant, TaskStatus } from "../core/task.ts";
import type { Store } from "./store.ts";
import { Table } from "./table.ts";

/** One line of a plan's history. */
export interface PlanEvent {
  id: number;
  plan: string;
  task: string | null;
  kind: TaskStatus | "note" | "warning" | "question" | "settled" | "alarm" | "clear";
  text: string;
  /** For an alarm or its clear. `count` is of the alarms for that finding so far. */
  alarm?: { finding: FindingKind; count: number; fix: string | null } | null;
  at: Instant;
}

const events = new Table<PlanEvent>("events", ["alarm"]);

export function recordEvent(store: Store, event: Omit<PlanEvent, "id" | "at">): void {
  events.insert(store, { ...event, at: store.now() });
}

export function eventsAfter(store: Store, plan: string, id: number): PlanEvent[] {
  return events.all(store, "WHERE plan = ? AND id > ? AND kind != 'settled' ORDER BY id", plan, id);
}

/** Whether anything has happened in the plan since it last came to rest. A warning or an alarm may be about that very rest. */
export function hasMovedSinceSettling(store: Store, plan: string): boolean {
  return (
    events.first(store, "WHERE plan = ? AND kind NOT IN ('warning', 'alarm', 'clear') ORDER BY id DESC", plan)?.kind !==
    "settled"
  );
}

/** The events after `id` that a person may want to be told of. */
export function eventsToNotify(store: Store, plan: string, id: number): PlanEvent[] {
  return events.all(
    store,
    "WHERE plan = ? AND id > ? AND kind IN ('question', 'blocked', 'settled', 'alarm', 'clear') ORDER BY id",
    plan,
    id,
  );
}

export function lastEventId(store: Store, plan: string): number {
  return events.first(store, "WHERE plan = ? ORDER BY id DESC", plan)?.id ?? 0;
}

/** Of all plans. */
export function homeEventsAfter(store: Store, id: number, limit: number): PlanEvent[] {
  return events.all(store, "WHERE id > ? ORDER BY id LIMIT ?", id, limit);
}

export function lastHomeEventId(store: Store): number {
  return events.first(store, "ORDER BY id DESC")?.id ?? 0;
}
