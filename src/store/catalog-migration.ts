// One of the migrations, so it is never edited once released, and takes no list from code that may change.

/** `row` is `new`, `old` or a table's name. */
type OfRow = (row: string) => string;

/** A table whose rows add to a count of their tasks for as long as they are open. */
interface Source {
  table: string;
  count: "questions" | "jobs";
  /** The columns that `isOpen` and `tasks` read. */
  columns: string;
  isOpen: OfRow;
  /** A query for the row's tasks, when it has no `task` column. */
  tasks?: OfRow;
}

const requested: OfRow = (row) => `SELECT value FROM json_each(${row}.wish, '$.tasks')`;

const SOURCES: readonly Source[] = [
  { table: "questions", count: "questions", columns: "task, state", isOpen: (row) => `${row}.state = 'open'` },
  {
    table: "worktrees",
    count: "jobs",
    columns: "task, owed, warning",
    isOpen: (row) => `${row}.owed IS NOT NULL AND ${row}.warning IS NULL`,
  },
  {
    table: "messages",
    count: "jobs",
    columns: "task, state, doubt",
    isOpen: (row) => `${row}.state = 'unknown' AND ${row}.doubt IS NOT NULL`,
  },
  {
    table: "deliveries",
    count: "jobs",
    columns: "task, retargeting, watched",
    isOpen: (row) => `${row}.retargeting IS NOT NULL AND ${row}.watched`,
  },
  {
    table: "requests",
    count: "jobs",
    columns: "wish, outcome",
    isOpen: (row) => `${row}.outcome IS NULL`,
    tasks: requested,
  },
];

const COUNTS = ["questions", "jobs", "unknown", "work"];
const TALLIED = ["tasks", ...COUNTS.flatMap((count) => [count, `${count}Tasks`])];

const projectOf: OfRow = (row) => `(SELECT project FROM bases WHERE id = ${row}.base)`;
const isVerifying: OfRow = (row) => `(${row}.status = 'verifying')`;
const isWork: OfRow = (row) => `${row}.status IN ('working', 'verifying', 'blocked')`;
const isUnknown: OfRow = (row) => `coalesce(${row}.block ->> '$.cause.kind', '') IN ('stray', 'disagreement')`;

/** Keeps the source's share of each task's count, and adds what is open already. */
function follow({ table, count, columns, isOpen, tasks }: Source): string {
  const add = (row: string, sign: string): string =>
    `UPDATE catalog SET ${count} = ${count} ${sign} 1 WHERE ${isOpen(row)} AND id IN (${tasks?.(row) ?? `${row}.task`});`;
  const open = tasks
    ? `SELECT DISTINCT ${table}.id, value AS task FROM ${table}, json_each(wish, '$.tasks') WHERE ${isOpen(table)}`
    : `SELECT task FROM ${table} WHERE ${isOpen(table)}`;
  return `
  UPDATE catalog SET ${count} = ${count} + found.count
    FROM (SELECT task, count(*) AS count FROM (${open}) GROUP BY task) AS found WHERE found.task = catalog.id;
  CREATE TRIGGER catalog_${table}_insert AFTER INSERT ON ${table} BEGIN ${add("new", "+")} END;
  CREATE TRIGGER catalog_${table}_update AFTER UPDATE OF ${columns} ON ${table}
    BEGIN ${add("old", "-")} ${add("new", "+")} END;
  CREATE TRIGGER catalog_${table}_delete AFTER DELETE ON ${table} BEGIN ${add("old", "-")} END;`;
}

const shares = (row: string): string[] => [
  "1",
  ...COUNTS.flatMap((count) => [`${row}.${count}`, `${row}.${count} > 0`]),
];

function tally(row: string, sign: string): string {
  const sums = shares(row).map((share, index) => `${TALLIED[index]} = ${TALLIED[index]} ${sign} (${share})`);
  const cell = `${row}.project, ${row}.status`;
  const create = `INSERT INTO tallies (plan, project, status) VALUES ('', ${cell}), (${row}.plan, ${cell}) ON CONFLICT DO NOTHING;`;
  return `${sign === "+" ? create : ""}
    UPDATE tallies SET ${sums.join(", ")} WHERE plan IN ('', ${row}.plan) AND (project, status) = (${cell});`;
}

const sums = shares("catalog").map((share) => `sum(${share})`);

/**
 * `catalog` has a narrow row for each task, with its digest and its count in each category of attention.
 * `number` is never used twice,
 * so it tells which tasks are newer than a cursor whatever the clock did. `tallies` sums those rows by plan, project
 * and status, and under the plan '' for all plans together. Triggers keep both, so no write can forget them.
 */
export const CATALOG_MIGRATION: string = `
  CREATE TABLE catalog (
    number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, createdAt INTEGER NOT NULL, plan TEXT NOT NULL,
    project INTEGER NOT NULL, status TEXT NOT NULL, digest TEXT NOT NULL,
    ${COUNTS.map((count) => `${count} INTEGER NOT NULL`).join(", ")}
  ) STRICT;
  INSERT INTO catalog SELECT NULL, id, createdAt, plan, ${projectOf("tasks")}, status, digest_of(spec),
    0, ${isVerifying("tasks")}, ${isUnknown("tasks")}, ${isWork("tasks")} FROM tasks ORDER BY createdAt, id;
  ${SOURCES.map(follow).join("")}

  DROP INDEX tasks_created;
  CREATE INDEX catalog_status ON catalog (status, createdAt, id);
  CREATE INDEX catalog_project ON catalog (project, status, createdAt, id);
  CREATE INDEX catalog_plan ON catalog (plan, status, createdAt, id, project);
  ${COUNTS.map((count) => `CREATE INDEX catalog_${count} ON catalog (status, createdAt, id, project, plan) WHERE ${count} > 0;`).join("\n")}

  -- A request may name a task that a revision has since removed, and now brings back.
  CREATE TRIGGER catalog_tasks_insert AFTER INSERT ON tasks BEGIN
    INSERT INTO catalog VALUES (NULL, new.id, new.createdAt, new.plan, ${projectOf("new")}, new.status, digest_of(new.spec), 0,
      ${isVerifying("new")} + (SELECT count(*) FROM requests
        WHERE plan = new.plan AND outcome IS NULL AND new.id IN (${requested("requests")})),
      ${isUnknown("new")}, ${isWork("new")});
  END;
  CREATE TRIGGER catalog_tasks_update AFTER UPDATE OF base, status, block ON tasks
    WHEN (new.base, new.status, new.block) IS NOT (old.base, old.status, old.block) BEGIN
    UPDATE catalog SET project = ${projectOf("new")}, status = new.status, unknown = ${isUnknown("new")},
      work = ${isWork("new")}, jobs = jobs + ${isVerifying("new")} - ${isVerifying("old")} WHERE id = new.id;
  END;
  CREATE TRIGGER catalog_tasks_edit AFTER UPDATE OF spec ON tasks
    BEGIN UPDATE catalog SET digest = digest_of(new.spec) WHERE id = new.id; END;
  CREATE TRIGGER catalog_tasks_delete AFTER DELETE ON tasks BEGIN DELETE FROM catalog WHERE id = old.id; END;

  CREATE TABLE tallies (
    plan TEXT NOT NULL, project INTEGER NOT NULL, status TEXT NOT NULL,
    ${TALLIED.map((column) => `${column} INTEGER NOT NULL DEFAULT 0`).join(", ")},
    PRIMARY KEY (plan, project, status)
  ) STRICT, WITHOUT ROWID;
  INSERT INTO tallies SELECT plan, project, status, ${sums.join(", ")} FROM catalog GROUP BY plan, project, status;
  INSERT INTO tallies SELECT '', project, status, ${sums.join(", ")} FROM catalog GROUP BY project, status;
  CREATE TRIGGER tallies_insert AFTER INSERT ON catalog BEGIN ${tally("new", "+")} END;
  CREATE TRIGGER tallies_update AFTER UPDATE ON catalog BEGIN ${tally("old", "-")} ${tally("new", "+")} END;
  CREATE TRIGGER tallies_delete AFTER DELETE ON catalog BEGIN ${tally("old", "-")} END;
`;
