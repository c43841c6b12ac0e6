import { existsSync, writeFileSync } from "node:fs";
import type { Statement } from "better-sqlite3";
import { TowlineError } from "../core/errors.ts";
import type { Instant } from "../core/task.ts";
import type { Home } from "../system/home.ts";
import { MIGRATIONS } from "./migrations.ts";
import { type Connection, connect, takeLock } from "./sqlite.ts";

export type Value = string | number | null;

const BUSY_TIMEOUT = 60_000;
const LOCK_WAIT = 50;

export class Store {
  /** Runs at the end of each `write`, inside its transaction. */
  onWrite: (() => void) | undefined;
  private readonly statements = new Map<string, Statement<Value[]>>();

  constructor(
    private readonly connection: Connection,
    readonly now: () => Instant,
  ) {}

  private prepare(sql: string): Statement<Value[]> {
    const statement = this.statements.get(sql) ?? this.connection.prepare<Value[]>(sql);
    this.statements.set(sql, statement);
    return statement;
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.prepare(sql).all(...values) as Row[];
  }

  /** Returns the id of the row that it inserted, if any. */
  run(sql: string, ...values: Value[]): number {
    return Number(this.prepare(sql).run(...values).lastInsertRowid);
  }

  /** Takes the write lock at the start, so that what `work` reads still holds when it writes. */
  write<Result>(work: () => Result): Result {
    return this.connection
      .transaction(() => {
        const result = work();
        this.onWrite?.();
        return result;
      })
      .immediate();
  }

  /** All that `work` reads is from one moment. */
  read<Result>(work: () => Result): Result {
    return this.connection.transaction(work).deferred();
  }

  /** Gives what `work` gives, and takes back all that it wrote. */
  rehearse<Result>(work: () => Result): Result {
    this.connection.exec("BEGIN IMMEDIATE");
    try {
      return work();
    } finally {
      if (this.connection.inTransaction) this.connection.exec("ROLLBACK");
    }
  }

  /** Changes whenever another connection has written. */
  version(): number {
    return Number(this.connection.pragma("data_version", { simple: true }));
  }

  close(): void {
    this.connection.close();
  }
}

function versionOf(connection: Connection): number {
  return Number(connection.pragma("user_version", { simple: true }));
}

function migrate(connection: Connection): void {
  connection.pragma("journal_mode = WAL");
  connection
    .transaction(() => {
      for (const migration of MIGRATIONS.slice(versionOf(connection))) connection.exec(migration);
      connection.pragma(`user_version = ${MIGRATIONS.length}`);
    })
    .immediate();
}

/** An empty store that leaves no trace, for reading a home that does not exist yet. */
export function emptyStore(now: () => Instant = Date.now): Store {
  const connection = connect(":memory:", 0);
  migrate(connection);
  return new Store(connection, now);
}

export function hasStore(home: Home): boolean {
  return existsSync(home.store);
}

/** Creates or upgrades the store when it must, which only the holder of the home's lock may do. */
export function openStore(home: Home, { holdsLock = false } = {}): Store {
  home.create();
  // SQLite would let others read a store that it makes. It gives its side files the same mode as this one.
  if (!hasStore(home)) writeFileSync(home.store, "", { flag: "a", mode: 0o600 });
  const connection = connect(home.store, BUSY_TIMEOUT);
  for (let waited = 0; versionOf(connection) < MIGRATIONS.length; waited += LOCK_WAIT) {
    const lock = holdsLock ? undefined : takeLock(home.lock, LOCK_WAIT);
    if (holdsLock || lock) migrate(connection);
    lock?.release();
    if (waited > BUSY_TIMEOUT / 6) {
      throw new TowlineError(
        "store",
        "The store needs an upgrade, and an older controller is using it.",
        "towline controller stop",
      );
    }
  }
  if (versionOf(connection) > MIGRATIONS.length) {
    throw new TowlineError(
      "store",
      `${home.store} was written by a newer Towline. Upgrade this one, or set TOWLINE_HOME to another folder.`,
    );
  }
  connection.pragma("synchronous = FULL");
  return new Store(connection, Date.now);
}
