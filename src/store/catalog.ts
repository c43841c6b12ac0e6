import { CATEGORIES, type Category, type Ref } from "../core/catalog.ts";
import type { Instant, TaskStatus } from "../core/task.ts";
import type { Condition } from "./sight.ts";
import type { Store } from "./store.ts";
import { AMONG } from "./table.ts";

/** The part of the catalog that a reader may see. With neither, it is the whole home. */
export interface Sight {
  projects?: readonly number[];
  plan?: string;
}

export interface Filter extends Sight {
  project?: number;
  attention?: Category;
  search?: string;
}

/** How far a walk through the catalog has come. */
export interface Place {
  createdAt: Instant;
  id: string;
  /** The number of the newest task when the walk began. */
  newest: number;
}

export interface Entry {
  id: string;
  createdAt: Instant;
  status: TaskStatus;
  project: string;
  revision: number;
  digest: string;
  /** As JSON, since a page that ends early need not parse them all. */
  contract: string;
}

/** SQLite's `lower` folds ASCII alone, and `instr` has no wildcards. */
const MATCHES = `EXISTS (SELECT 1 FROM tasks, (SELECT lower(?) AS sought) WHERE tasks.id = catalog.id AND (
  instr(lower(tasks.id), sought) OR instr(lower(spec ->> '$.contract.title'), sought)
  OR EXISTS (SELECT 1 FROM json_each(spec, '$.tags') WHERE instr(lower(value), sought))
  OR EXISTS (SELECT 1 FROM projects WHERE projects.id = catalog.project AND instr(lower(name), sought))))`;

function conditionsOf({ project, projects, plan, attention, search }: Filter): Condition[] {
  const conditions: Condition[] = [];
  if (project !== undefined) conditions.push(["project = ?", project]);
  if (projects !== undefined) conditions.push([`project IN (${projects.map(() => "?")})`, ...projects]);
  if (plan !== undefined) conditions.push(["plan = ?", plan]);
  if (attention !== undefined) conditions.push([`${attention} > 0`]);
  if (search !== undefined) conditions.push([MATCHES, search]);
  return conditions;
}

function where(conditions: readonly Condition[]): Condition {
  return [`WHERE ${conditions.map(([sql]) => sql).join(" AND ")}`, ...conditions.flatMap(([, ...values]) => values)];
}

const among = (statuses: readonly TaskStatus[]): Condition => [`status IN (${statuses.map(() => "?")})`, ...statuses];

/** Where a walk that begins now starts. */
export function startOfCatalog(store: Store): Place {
  const [row] = store.all<{ newest: number | null }>("SELECT max(number) AS newest FROM catalog");
  return { createdAt: -1, id: "", newest: row?.newest ?? 0 };
}

/** Each index has one ordered run for each status. SQLite reads at most `limit` matches from each, and sorts those. */
export function entriesAfter(
  store: Store,
  filter: Filter,
  statuses: readonly TaskStatus[],
  { createdAt, id, newest }: Place,
  limit: number,
): Entry[] {
  if (statuses.length === 0) return [];
  const index =
    filter.attention ?? (filter.plan ? "plan" : filter.project || filter.projects?.length ? "project" : "status");
  const after: Condition = ["(createdAt, id) > (?, ?) AND +number <= ?", createdAt, id, newest];
  const [clause, ...values] = where([among(statuses), after, ...conditionsOf(filter)]);
  const sql = `SELECT page.id, page.createdAt, page.status, projects.name AS project, revision, digest, spec -> '$.contract' AS contract
    FROM (SELECT number FROM catalog INDEXED BY catalog_${index} ${clause} ORDER BY createdAt, id LIMIT ?) AS found
    CROSS JOIN catalog AS page ON page.number = found.number CROSS JOIN tasks ON tasks.id = page.id
    CROSS JOIN plans ON plans.id = page.plan CROSS JOIN projects ON projects.id = page.project ORDER BY page.createdAt, page.id`;
  return store.all<Entry>(sql, ...values, limit);
}

/** A task's record is what its plan says about it, so the digest outlasts changes of status. */
export function refOf(store: Store, task: string): Ref {
  const sql =
    "SELECT catalog.id AS task, revision, digest FROM catalog JOIN plans ON plans.id = plan WHERE catalog.id = ?";
  const [ref] = store.all<Ref>(sql, task);
  if (!ref) throw new Error(`The catalog has no row ${task}`);
  return ref;
}

/** How many tasks of each status match, where any do. Only a search has to look at tasks. */
export function countMatches(store: Store, filter: Filter): Map<TaskStatus, number> {
  const { project, projects, plan = "", attention, search } = filter;
  const [clause, ...values] = where(conditionsOf(search === undefined ? { project, projects, plan } : filter));
  const counted =
    search === undefined
      ? `sum(${attention ? `${attention}Tasks` : "tasks"}) AS count FROM tallies`
      : "count(*) AS count FROM catalog";
  const sql = `SELECT status, ${counted} ${clause} GROUP BY status HAVING count > 0`;
  const rows = store.all<{ status: TaskStatus; count: number }>(sql, ...values);
  return new Map(rows.map(({ status, count }) => [status, count]));
}

/** The jobs and effects that belong to a plan and to none of its tasks. A partial index holds just those that are open. */
function plansOwnJobs(store: Store, { projects, plan }: Sight): number {
  const sql = `SELECT count(*) AS count FROM (
      SELECT plan FROM launches INDEXED BY launches_one_per_worktree WHERE open AND purpose IN ('baseline', 'combine')
      UNION ALL SELECT plan FROM worktrees INDEXED BY worktrees_owed WHERE owed IS NOT NULL AND warning IS NULL AND task IS NULL
      UNION ALL SELECT plan FROM requests INDEXED BY requests_open WHERE outcome IS NULL AND wish ->> '$.kind' = 'open'
    ) AS jobs WHERE coalesce(plan = ?, 1) AND (? IS NULL OR NOT EXISTS
      (SELECT 1 FROM bases WHERE bases.plan = jobs.plan AND project NOT ${AMONG}))`;
  const own = projects ? JSON.stringify(projects) : null;
  return store.all<{ count: number }>(sql, plan ?? null, own, own)[0]?.count ?? 0;
}

export type Tally = Record<Category | `${Category}Tasks`, number>;

/** Over all that is in sight, for the tasks that have one of these statuses. */
export function tallyAttention(store: Store, statuses: readonly TaskStatus[], sight: Sight = {}): Tally {
  const [clause, ...values] = where([...conditionsOf({ ...sight, plan: sight.plan ?? "" }), among(statuses)]);
  const sums = CATEGORIES.map((name) => `total(${name}) AS ${name}, total(${name}Tasks) AS ${name}Tasks`);
  // An aggregate always gives one row.
  const tally = store.all<Tally>(`SELECT ${sums.join(", ")} FROM tallies ${clause}`, ...values)[0] as Tally;
  return { ...tally, jobs: tally.jobs + plansOwnJobs(store, sight) };
}
