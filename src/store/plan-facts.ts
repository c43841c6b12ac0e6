// What `plan show` draws a plan from. Each function makes a fixed number of queries.
import type { StackFacts } from "../core/plan-stack.ts";
import { seatOfPlan } from "../core/seat.ts";
import type { Task } from "../core/task.ts";
import type { Activity, Mark, TimelineFacts } from "../core/timeline/facts.ts";
import { deliveries, idOfWhole } from "./deliveries.ts";
import { edgesOfPlan } from "./edges.ts";
import { gates } from "./gates.ts";
import { usageOfAttempts } from "./meters.ts";
import type { Store } from "./store.ts";
import { AMONG } from "./table.ts";
import { tasks, tasksOfPlan } from "./tasks.ts";

/** Takes the plan and its lead's seat. */
const OWN = "SELECT id FROM tasks WHERE plan IN (?, ?)";

/**
 * An attempt is ended when the controller collects it, which may be long after its host had finished. One with no launch
 * only stands for work done by hand or by a replica.
 */
const ATTEMPTS = `SELECT attempts.task, kind, attempts.id, number, agent ->> '$.name' AS agent, attempts.startedAt AS "from",
    machine, coalesce(max(progress ->> '$.endedAt'), endedAt) AS "to",
    max(open AND progress ->> '$.ended' IS NULL) AS open,
    CASE turn ->> '$.outcome' WHEN 'failed' THEN turn ->> '$.failure.problem' ELSE turn ->> '$.message' END AS failure
  FROM attempts JOIN launches
    ON launches.task = attempts.task AND attempt = attempts.id AND purpose IN ('attempt', 'review')
  WHERE attempts.task IN (${OWN}) GROUP BY attempts.id`;

const CHECKS = `SELECT iif(purpose = 'verify', task, NULL) AS task, iif(purpose = 'verify', 'check', purpose) AS kind,
    machine, startedAt AS "from", progress ->> '$.endedAt' AS "to", open AND progress ->> '$.ended' IS NULL AS open,
    (SELECT (value ->> '$.command') || ' ' || (value ->> '$.problem') FROM json_each(progress, '$.jobs')
      WHERE value ->> '$.problem' IS NOT NULL AND value ->> '$.trial' IS NULL) AS failure
  FROM launches WHERE (task IN (${OWN}) OR (task IS NULL AND plan = ?)) AND purpose IN ('verify', 'baseline', 'combine')`;

function activitiesOf(store: Store, plan: string): Activity[] {
  type Row = Omit<Activity, "open" | "attempt"> & { open: number };
  const own = [plan, seatOfPlan(plan)];
  return [
    ...store
      .all<Row & NonNullable<Activity["attempt"]>>(ATTEMPTS, ...own)
      .map(({ id, number, agent, ...row }) => ({ ...row, open: row.open === 1, attempt: { id, number, agent } })),
    ...store.all<Row>(CHECKS, ...own, plan).map((row) => ({ ...row, open: row.open === 1, attempt: null })),
  ].sort((a, b) => a.from - b.from);
}

export function graphFacts(
  store: Store,
  plan: string,
): Pick<TimelineFacts, "edges" | "gates" | "activities"> & { tasks: Task[] } {
  return {
    tasks: tasks.all(store, "WHERE plan IN (?, ?) ORDER BY position, rowid", plan, seatOfPlan(plan)),
    edges: edgesOfPlan(store, plan),
    gates: gates.all(store, "WHERE task IN (SELECT id FROM tasks WHERE plan = ?) ORDER BY id", plan),
    activities: activitiesOf(store, plan),
  };
}

export function timelineFacts(store: Store, plan: string): TimelineFacts {
  // A replica's failure is recorded as a warning.
  const marks = `SELECT task, kind, substr(text, 1, 1000) AS text, at FROM events
    WHERE plan = ? AND task IS NOT NULL AND kind NOT IN ('question', 'alarm', 'clear')
      AND (kind != 'warning' OR instr(task, '+')) ORDER BY id`;
  const permits = `SELECT task, text, askedAt AS "from", answeredAt AS "to" FROM questions
    WHERE task IN (${OWN}) AND permit IS NOT NULL ORDER BY id`;
  return {
    plan,
    ...graphFacts(store, plan),
    marks: store.all<Mark>(marks, plan),
    permits: store.all(permits, plan, seatOfPlan(plan)),
    usage: usageOfAttempts(store, { plan }),
  };
}

export function stackFacts(store: Store, plan: string): StackFacts {
  const bases = store.all<Omit<StackFacts["bases"][number], "whole">>(
    `SELECT bases.id, projects.name AS project, bases.name, "commit" FROM bases JOIN projects ON projects.id = project
      WHERE plan = ? ORDER BY bases.id`,
    plan,
  );
  const own = tasksOfPlan(store, plan);
  const ids = [...own.map(({ id }) => id), ...bases.map(({ id }) => idOfWhole(id))];
  const found = deliveries.all(store, `WHERE id ${AMONG}`, JSON.stringify(ids));
  return {
    bases: bases.map((base) => ({ ...base, whole: found.find(({ id }) => id === idOfWhole(base.id)) })),
    tasks: own,
    edges: edgesOfPlan(store, plan),
    deliveries: found,
  };
}
