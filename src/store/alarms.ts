import type { Plan } from "../core/plan.ts";
import type { Alarm } from "../core/report/alarms.ts";
import type { Finding } from "../core/report/finding.ts";
import { recordEvent } from "./events.ts";
import { nudgePlan, plans } from "./plans.ts";
import type { Store } from "./store.ts";
import { Table } from "./table.ts";

export const alarms = new Table<Alarm>("alarms", []);

/** An event carries it to `notify`, which may then repeat it after a crash, and never loses it. */
export function soundAlarm(
  store: Store,
  plan: string,
  { kind, subject, tasks, evidence, fix }: Finding,
  before: Alarm | undefined,
): void {
  const state = { count: (before?.count ?? 0) + 1, lastAt: store.now() };
  if (before) alarms.update(store, before.id, state);
  else alarms.insert(store, { plan, subject, kind, ...state });
  recordEvent(store, {
    plan,
    task: tasks[0] ?? null,
    kind: "alarm",
    text: evidence,
    alarm: { finding: kind, count: state.count, fix },
  });
  nudgePlan(store, plan);
}

export function clearAlarm(store: Store, { id, plan, subject, kind, count }: Alarm): void {
  store.run("DELETE FROM alarms WHERE id = ?", id);
  recordEvent(store, {
    plan,
    task: subject.includes("/") ? subject : null,
    kind: "clear",
    text: `The alarm (${kind}) is over.`,
    alarm: { finding: kind, count, fix: null },
  });
  nudgePlan(store, plan);
}

export function plansWithAlarms(store: Store): Plan[] {
  return plans.all(store, "WHERE id IN (SELECT plan FROM alarms)");
}
