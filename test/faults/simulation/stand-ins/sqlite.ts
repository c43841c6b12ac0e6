import { MIGRATIONS } from "../../../../src/store/migrations.ts";
import { connect as connectForReal } from "../../../../src/store/sqlite.ts";
import { changingCall, type Process, systemCall } from "../machine/processes.ts";
import { perSeed } from "../world.ts";

export { isDamage } from "../../../../src/store/sqlite.ts";

// Transactions never span steps, so all processes can share one real connection, and all seeds its statements.
const real = connectForReal(":memory:", 0);
for (const migration of MIGRATIONS) real.exec(migration);
const statements = new Map();
const rowMakers = new Map();

function prepared(sql: string) {
  if (!statements.has(sql)) statements.set(sql, real.prepare(sql));
  return statements.get(sql);
}

export const database = perSeed(() => {
  real.exec(`${real.inTransaction ? "ROLLBACK;" : ""} BEGIN`);
  return { writes: 0, depth: 0, answers: new Map<string, unknown[][]>(), locks: new Map<string, Process>() };
});

function noteWrite() {
  database.writes++;
  database.answers.clear();
}

function query(sql: string, values: unknown[]) {
  // SQLite compiles a statement again for each value that is bound to its limit.
  if (sql.endsWith("LIMIT ?")) return query(`${sql.slice(0, -1)}${values.at(-1)}`, values.slice(0, -1));
  return prepared(sql)
    .raw()
    .all(...values);
}

/** Rows that are copies of one parsed object share its layout, and are much faster than the library's. */
function rowMaker(sql: string) {
  const names = prepared(sql)
    .columns()
    .map(({ name }) => name);
  const blank = JSON.parse(`{${names.map((name) => `${JSON.stringify(name)}:null`)}}`);
  return (values: unknown[]) => {
    const row = { ...blank };
    for (let index = 0; index < names.length; index++) row[names[index]] = values[index];
    return row;
  };
}

/** Reading is half of a seed's time, so an answer is kept until the next write. */
function select(sql: string, values: unknown[]) {
  systemCall();
  const key = sql + JSON.stringify(values);
  if (!database.answers.has(key)) database.answers.set(key, query(sql, values));
  if (!rowMakers.has(sql)) rowMakers.set(sql, rowMaker(sql));
  return database.answers.get(key).map(rowMakers.get(sql));
}

function transact(work: () => unknown, call: () => void) {
  call();
  prepared("SAVEPOINT work").run();
  database.depth++;
  try {
    const result = work();
    call();
    return result;
  } catch (error) {
    prepared("ROLLBACK TO work").run();
    noteWrite();
    throw error;
  } finally {
    database.depth--;
    prepared("RELEASE work").run();
  }
}

/** Inside a transaction, one place to crash is as good as another. */
const write = () => (database.depth > 1 ? systemCall() : changingCall());

function change(sql: string) {
  (database.depth > 0 ? systemCall : changingCall)();
  noteWrite();
  return prepared(sql);
}

const connection = {
  prepare: (sql: string) => ({
    all: (...values) => (prepared(sql).readonly ? select(sql, values) : change(sql).all(...values)),
    run: (...values) => change(sql).run(...values),
  }),
  transaction: (work) => ({ immediate: () => transact(work, write), deferred: () => transact(work, systemCall) }),
  pragma: (name: string) => ({ user_version: MIGRATIONS.length, data_version: database.writes })[name],
  close() {},
};

export const connect = () => connection;

export function takeLock(path: string) {
  const { locks } = database;
  if (locks.get(path)?.isAlive) return undefined;
  locks.set(path, changingCall());
  return { release: () => void locks.delete(path) };
}
