import type { Spent } from "../core/budget.ts";
import { type Identity, USER } from "../core/identity.ts";
import { type AttemptUsage, totalOf } from "../core/projection.ts";
import { ownerIdOf } from "../core/replica-id.ts";
import { seatOfPlan } from "../core/seat.ts";
import type { AttemptKind, Instant } from "../core/task.ts";
import type { Counted, UsageDelta } from "../core/usage.ts";
import { tasksInSight } from "./sight.ts";
import type { Store } from "./store.ts";
import { Table } from "./table.ts";
import { WITH_REPLICAS } from "./tasks.ts";

/** What an attempt's turn has used. Unlike the attempt, it goes on counting after the user has superseded it. */
export interface Meter {
  /** The attempt's. */
  id: number;
  plan: string;
  task: string;
  session: string | null;
  /** One sum for each model. */
  reports: UsageDelta[];
  /** The sums of the reports, for budgets. */
  tokens: number;
  cost: number;
  worked: number;
  counted: Counted | null;
  /** The driver's own memory of the session's counters. */
  counters: { value: unknown } | null;
  startedAt: Instant;
  lastAt: Instant;
}

export const meters = new Table<Meter>("meters", ["reports", "counted", "counters"]);

export function addUsage(store: Store, meter: Meter, delta: UsageDelta, counters: unknown): void {
  const before = meter.reports.find(({ model }) => model === delta.model);
  const sum = before && {
    model: delta.model,
    input: before.input + delta.input,
    cacheRead: before.cacheRead + delta.cacheRead,
    cacheWrite: before.cacheWrite + delta.cacheWrite,
    output: before.output + delta.output,
    cost: before.cost === null && delta.cost === null ? null : (before.cost ?? 0) + (delta.cost ?? 0),
  };
  meters.update(store, meter.id, {
    reports: [...meter.reports.filter((report) => report !== before), sum ?? delta],
    tokens: meter.tokens + totalOf(delta),
    cost: meter.cost + (delta.cost ?? 0),
    counters: counters === undefined ? undefined : { value: counters },
  });
}

export function lastCounters(
  store: Store,
  { plan, id }: { plan: string; id: string },
  session: string | null,
): unknown {
  return (
    meters.first(
      store,
      "WHERE plan = ? AND task = ? AND session = ? AND counters IS NOT NULL ORDER BY id DESC",
      plan,
      id,
      session,
    )?.counters?.value ?? null
  );
}

/** What a plan's lead uses counts as the plan's, and what a replica uses as its task's, here and in usage. */
export function spentBy(store: Store, plan: string, task?: string): Spent {
  const sql = `SELECT total(cost) AS cost, total(tokens) AS tokens, total(worked) AS time FROM meters WHERE plan IN (?, ?)${task ? ` AND task IN (${WITH_REPLICAS})` : ""}`;
  return (
    store.all<Spent>(sql, plan, seatOfPlan(plan), ...(task ? [task, task] : []))[0] ?? { cost: 0, tokens: 0, time: 0 }
  );
}

export function usageOfAttempts(
  store: Store,
  { plan, task, since, reader = USER }: { plan?: string; task?: string; since?: Instant; reader?: Identity },
): AttemptUsage[] {
  type Row = Omit<AttemptUsage, "reports" | "counted" | "kind"> & {
    reports: string;
    counted: string | null;
    kind: AttemptKind;
  };
  const [inSight, ...seen] = tasksInSight(reader, "meters.task");
  const where = [
    plan && "meters.plan IN (?, ?)",
    task && `meters.task IN (${WITH_REPLICAS})`,
    since && "meters.id IN (SELECT id FROM meters WHERE lastAt >= ?)",
    inSight,
  ].filter(Boolean);
  const sql = `SELECT id, plan, meters.task, agent ->> '$.name' AS agent, agent ->> '$.model' AS model, kind, reports, counted,
      worked, meters.startedAt AS "from", lastAt AS "to",
      (SELECT machine FROM launches WHERE launches.task = meters.task AND attempt = meters.id ORDER BY rowid DESC) AS machine
    FROM meters JOIN attempts USING (id) WHERE ${where.join(" AND ")} ORDER BY id`;
  return store
    .all<Row>(
      sql,
      ...(plan ? [plan, seatOfPlan(plan)] : []),
      ...(task ? [task, task] : []),
      ...(since ? [since] : []),
      ...seen,
    )
    .map((row) => ({
      ...row,
      task: ownerIdOf(row.task),
      reports: JSON.parse(row.reports),
      counted: JSON.parse(row.counted ?? "null"),
    }));
}
