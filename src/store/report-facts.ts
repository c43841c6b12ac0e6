import { groupBy } from "../core/groups.ts";
import type { Launch } from "../core/launch.ts";
import type { Plan } from "../core/plan.ts";
import { isUndecided } from "../core/replica.ts";
import type { Mail, PlanFacts, StoredFacts, Turn, Verified } from "../core/report/facts.ts";
import type { SeatFacts } from "../core/seat.ts";
import type { Instant, Task, TaskStatus } from "../core/task.ts";
import { withDefaults } from "../core/thresholds.ts";
import { allAccounts } from "./accounts.ts";
import { homeCap } from "./cap.ts";
import { combinationKey, combinations } from "./combinations.ts";
import { deliveries, idOfWhole } from "./deliveries.ts";
import { edgesFromAll } from "./edges.ts";
import { gates } from "./gates.ts";
import { launches, openLaunches } from "./launches.ts";
import { bases, plans } from "./plans.ts";
import { projects } from "./projects.ts";
import { questions } from "./questions.ts";
import { whereaboutsOf } from "./report-machines.ts";
import { requests } from "./requests.ts";
import { allLocks, allWaiters } from "./resources.ts";
import { heldSeats, OF_ENDED_PLAN } from "./seats.ts";
import type { Store } from "./store.ts";
import { AMONG } from "./table.ts";
import { countsOfPlans, readyQueues, slotsInUse, tasks } from "./tasks.ts";
import { watches } from "./watches.ts";

// Each query here reads one subject for all the plans at once, so their number does not grow with the rows.

const UNDELIVERED = `state IN ('queued', 'sending', 'unknown') AND (state != 'unknown' OR doubt IS NOT NULL)
  AND mode != 'notice' AND (state != 'queued' OR coalesce(expiresAt > ?, 1))`;

function tasksToReport(store: Store, ids: string, mail: readonly Mail[]): Task[] {
  // A replica that has come to an end needs nothing. If none has passed, its task's row tells of them all.
  const isToTell = (task: Task): boolean =>
    task.replicaOf === null || isUndecided(task) || mail.some((each) => each.task === task.id);
  const open = tasks
    .all(
      store,
      `WHERE plan ${AMONG} AND status IN ('waiting', 'ready', 'working', 'verifying', 'delivered', 'blocked', 'cancelled')`,
      ids,
    )
    .filter(isToTell);
  const wanted = [
    ...mail.map(({ task }) => task),
    ...open.flatMap(({ wait }) => (wait?.kind === "task" ? wait.task : [])),
  ];
  const waiting = open.flatMap(({ id, status }) => (status === "waiting" ? id : []));
  const sql = `WHERE id IN (SELECT value FROM json_each(?) UNION SELECT need FROM edges WHERE task ${AMONG}) AND status IN ('landed', 'archived')`;
  return [...open, ...tasks.all(store, sql, JSON.stringify(wanted), JSON.stringify(waiting))].sort(
    (a, b) => a.position - b.position,
  );
}

/** By task: the open launch that has a turn, and for a task that is at rest its worker's last. */
function turnsOf(store: Store, some: readonly Task[], open: readonly Launch[]): Map<string | null, Turn> {
  const resting = JSON.stringify(some.flatMap(({ id, block, wait }) => (block || wait ? id : [])));
  const last = launches.all(
    store,
    `WHERE rowid IN (SELECT max(rowid) FROM launches WHERE task ${AMONG} AND purpose = 'attempt' GROUP BY task)`,
    resting,
  );
  const generations = new Map<string | null, number>(some.map(({ id, generation }) => [id, generation]));
  const current = [...last, ...open].filter(
    ({ task, generation, attempt }) => attempt !== null && generations.get(task) === generation,
  );
  const sql = `SELECT id, agent, turn IS NOT NULL AS isOver, coalesce(lastAt - meters.startedAt - worked, 0) AS uncounted
    FROM attempts LEFT JOIN meters USING (id) WHERE id ${AMONG}`;
  const rows = store.all<{ id: number; agent: string; isOver: number; uncounted: number }>(
    sql,
    JSON.stringify(current.map(({ attempt }) => attempt)),
  );
  const attempts = groupBy(rows, ({ id }): number | null => id);
  return new Map(
    current.flatMap((launch) => {
      const [row] = attempts.get(launch.attempt) ?? [];
      return row
        ? [[launch.task, { launch, agent: JSON.parse(row.agent), isOver: row.isOver === 1, uncounted: row.uncounted }]]
        : [];
    }),
  );
}

/** The newest evidence for each task's present head. A task whose contract has changed is no longer at these stages. */
function verifiedOf(store: Store, ids: string): Map<string, Verified> {
  const sql = `SELECT task, verdict, review ->> '$.by' AS reviewer,
      (SELECT count(*) FROM json_each(jobs) WHERE value ->> '$.kind' != 'setup') AS checks
    FROM evidence WHERE id IN (SELECT max(evidence.id) FROM tasks JOIN evidence ON task = tasks.id
      WHERE plan ${AMONG} AND status IN ('verifying', 'delivered') AND evidence.head = tasks.head AND evidence.parent = tasks.parent GROUP BY task)`;
  return new Map(store.all<Verified & { task: string }>(sql, ids).map((row) => [row.task, row]));
}

function addTasks(store: Store, all: ReadonlyMap<string, PlanFacts>, ids: string): void {
  const mail = store.all<Mail>(
    `SELECT id, task, sender, state, mode, failures, failure, createdAt, expiresAt FROM messages WHERE plan ${AMONG} AND ${UNDELIVERED} ORDER BY number`,
    ids,
    store.now(),
  );
  const some = tasksToReport(store, ids, mail);
  const taskIds = JSON.stringify(some.map(({ id }) => id));
  const open = openLaunches(store);
  const byTask = <Row extends { task: string | null }>(rows: readonly Row[]): Map<string | null, Row[]> =>
    groupBy(rows, ({ task }) => task);
  const of = {
    needs: byTask(edgesFromAll(store, taskIds)),
    questions: byTask(
      questions.all(store, `WHERE task ${AMONG} AND (state = 'open' OR permit IS NOT NULL) ORDER BY id`, taskIds),
    ),
    gates: byTask(gates.all(store, `WHERE plan ${AMONG} AND state = 'open' ORDER BY id`, ids)),
    mail: byTask(mail),
    hosts: byTask(open),
    turn: turnsOf(store, some, open),
    verified: verifiedOf(store, ids),
    whereabouts: whereaboutsOf(store, taskIds),
  };
  const deliveryIds = JSON.stringify([...new Set(some.flatMap(({ id, base }) => [id, idOfWhole(base)]))]);
  const published = new Map(deliveries.all(store, `WHERE id ${AMONG}`, deliveryIds).map((each) => [each.id, each]));
  for (const task of some) {
    const { id } = task;
    const facts = all.get(task.plan);
    const base = facts?.bases.find((each) => each.id === task.base);
    if (!facts || !base) continue;
    facts.tasks.set(id, {
      of: facts,
      task,
      base,
      needs: of.needs.get(id) ?? [],
      followers: [],
      waiters: [],
      turn: of.turn.get(id),
      ...of.whereabouts(task, of.hosts.get(id)?.[0]),
      isHosted: of.hosts.has(id),
      questions: of.questions.get(id) ?? [],
      gates: of.gates.get(id) ?? [],
      mail: of.mail.get(id) ?? [],
      delivery: published.get(id) ?? published.get(idOfWhole(task.base)),
      verified: of.verified.get(id),
    });
  }
  for (const { tasks: standings } of all.values())
    for (const standing of standings.values()) {
      const { wait, replicaOf } = standing.task;
      for (const { need } of standing.needs) standings.get(need)?.followers.push(standing);
      if (wait?.kind === "task") standings.get(wait.task)?.waiters.push(standing);
      const owner = replicaOf && standings.get(replicaOf);
      if (owner) standing.waiters.push(owner);
    }
}

function addCombinations(store: Store, all: ReadonlyMap<string, PlanFacts>, ids: string): void {
  for (const combination of combinations.all(store, `WHERE plan ${AMONG} AND key IS NOT NULL`, ids)) {
    const facts = all.get(combination.plan);
    const base = facts?.bases.find(({ id }) => id === combination.base);
    const delivered = [...(facts?.tasks.values() ?? [])].flatMap(({ task }) =>
      task.status === "delivered" && task.base === base?.id ? task : [],
    );
    if (base && combination.key === combinationKey(base, delivered)) base.combination = combination;
  }
}

function planFactsOf(store: Store, some: readonly Plan[], seats: readonly SeatFacts[]): PlanFacts[] {
  const ids = JSON.stringify(some.map(({ id }) => id));
  const byPlan = <Row extends { plan: string }>(rows: readonly Row[]): Map<string, Row[]> =>
    groupBy(rows, ({ plan }) => plan);
  const names = new Map(projects.all(store, "").map(({ id, name }) => [id, name]));
  const of = {
    bases: byPlan(bases.all(store, `WHERE plan ${AMONG} ORDER BY id`, ids)),
    watches: byPlan(watches.all(store, `WHERE plan ${AMONG}`, ids)),
    requests: byPlan(requests.all(store, `WHERE plan ${AMONG} AND outcome IS NULL ORDER BY id`, ids)),
    counts: byPlan(store.all<{ plan: string; status: TaskStatus; count: number }>(countsOfPlans(AMONG), ids)),
    collisions: byPlan(
      store.all<{ plan: string; task: string; other: string; files: string; at: Instant }>(
        `SELECT plan, task, other, files, at FROM tasks JOIN collisions ON task = tasks.id WHERE plan ${AMONG} AND task < other ORDER BY at`,
        ids,
      ),
    ),
    rest: byPlan(
      store.all<{ plan: string; lastEventAt: Instant | null; added: string | null }>(
        `SELECT value AS plan, (SELECT at FROM events WHERE plan = value ORDER BY events.id DESC LIMIT 1) AS lastEventAt,
        (SELECT added FROM readings WHERE readings.id = value) AS added FROM json_each(?)`,
        ids,
      ),
    ),
  };
  const all = new Map(
    some.map((plan): [string, PlanFacts] => {
      const { id } = plan;
      const [rest] = of.rest.get(id) ?? [];
      const facts = {
        plan,
        seat: seats.find((seat) => seat.id === id),
        project: names.get(plan.project) ?? "",
        thresholds: withDefaults(plan.thresholds),
        lastEventAt: rest?.lastEventAt ?? null,
        counts: Object.fromEntries(of.counts.get(id)?.map(({ status, count }) => [status, count]) ?? []),
        tasks: new Map(),
        bases:
          of.bases
            .get(id)
            ?.map((base) => ({ ...base, projectName: names.get(base.project) ?? "", combination: undefined })) ?? [],
        collisions: of.collisions.get(id)?.map((each) => ({ ...each, files: JSON.parse(each.files) })) ?? [],
        watches: of.watches.get(id) ?? [],
        requests: of.requests.get(id) ?? [],
        added: JSON.parse(rest?.added ?? "[]"),
      };
      return [id, facts];
    }),
  );
  addTasks(store, all, ids);
  addCombinations(store, all, ids);
  return [...all.values()];
}

/**
 * The plans that are under way, and any other that has mail or a lock left. With `only`, those plans whatever their state. The
 * seat of a plan that has ended is never among them.
 */
export function storedFacts(store: Store, only?: readonly string[]): StoredFacts {
  return store.read(() => {
    const due = `status IN ('active', 'stopped') OR id IN (SELECT plan FROM locks) OR (status != 'draft' AND EXISTS (SELECT 1 FROM messages WHERE plan = plans.id AND ${UNDELIVERED}))`;
    const some = plans.all(
      store,
      `WHERE (${only ? `id ${AMONG}` : due})
        AND NOT EXISTS (SELECT 1 FROM seats WHERE seats.id = plans.id AND ${OF_ENDED_PLAN}) ORDER BY createdAt`,
      only ? JSON.stringify(only) : store.now(),
    );
    const seats = heldSeats(store);
    return {
      plans: planFactsOf(store, some, seats),
      accounts: allAccounts(store),
      seats,
      cap: homeCap(store),
      slotsInUse: slotsInUse(store),
      queue: readyQueues(store),
      locks: allLocks(store),
      waiters: allWaiters(store),
    };
  });
}
