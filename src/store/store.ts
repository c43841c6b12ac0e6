import { existsSync, writeFileSync } from "node:fs";
import type { Statement } from "better-sqlite3";
import { messageOf, TowlineError } from "../core/errors.ts";
import type { Instant } from "../core/task.ts";
import { shellWord } from "../core/text.ts";
import { sizeOf } from "../system/files.ts";
import type { Home } from "../system/home.ts";
import { backUp, backupOfVersion, makeBackupFolder } from "./backups.ts";
import { damagedStore, explainDamage, hasHadStore } from "./damage.ts";
import { MIGRATIONS } from "./migrations.ts";
import { type Connection, connect, isDamage, takeLock } from "./sqlite.ts";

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
    /** Damage deep in the file shows only when a query reaches it. */
    private readonly explain: (error: unknown) => unknown = (error) => error,
  ) {}

  private prepare(sql: string): Statement<Value[]> {
    const statement = this.statements.get(sql) ?? this.connection.prepare<Value[]>(sql);
    this.statements.set(sql, statement);
    return statement;
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    try {
      return this.prepare(sql).all(...values) as Row[];
    } catch (error) {
      throw this.explain(error);
    }
  }

  /** Returns the id of the row that it inserted, if any. */
  run(sql: string, ...values: Value[]): number {
    try {
      return Number(this.prepare(sql).run(...values).lastInsertRowid);
    } catch (error) {
      throw this.explain(error);
    }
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

/** A store that has been lost counts, so that opening it is refused and the home never passes for a new one. */
export function hasStore(home: Home): boolean {
  return existsSync(home.store) || hasHadStore(home);
}

/** `isBlank` is asked again after the look at the home, since another command may be making the first store. */
function refuseIfLost(home: Home, isBlank: () => boolean): void {
  if (hasHadStore(home) && isBlank())
    throw damagedStore(home, `${existsSync(home.store) ? "empty" : "missing"}, though this home has been used`);
}

function backUpBeforeUpgrade(home: Home, connection: Connection, version: number): void {
  try {
    makeBackupFolder(home);
    backUp(connection, backupOfVersion(home, version));
  } catch (error) {
    if (isDamage(error)) throw error;
    throw new TowlineError(
      "store",
      `The store was not upgraded, since it could not be backed up in ${home.backups}: ${messageOf(error)}`,
      `df -h ${shellWord(home.root)}; ls -ld ${shellWord(home.backups)}`,
    );
  }
}

/** For the holder of the home's lock. Whoever held it before may have done this, or more. */
function upgrade(home: Home, connection: Connection): void {
  const version = versionOf(connection);
  if (version >= MIGRATIONS.length) return;
  if (version > 0) backUpBeforeUpgrade(home, connection, version);
  migrate(connection);
}

function bringUpToDate(home: Home, connection: Connection, holdsLock: boolean): void {
  refuseIfLost(home, () => versionOf(connection) === 0);
  for (let waited = 0; versionOf(connection) < MIGRATIONS.length; waited += LOCK_WAIT) {
    if (waited > BUSY_TIMEOUT / 6) {
      throw new TowlineError(
        "store",
        "The store needs an upgrade, and an older controller is using it.",
        "towline controller stop",
      );
    }
    const lock = holdsLock ? undefined : takeLock(home.lock, LOCK_WAIT);
    try {
      if (holdsLock || lock) upgrade(home, connection);
    } finally {
      lock?.release();
    }
  }
}

function newerStore(home: Home, version: number): TowlineError {
  const backup = backupOfVersion(home, MIGRATIONS.length);
  return new TowlineError(
    "store",
    `${home.store} was written by a newer Towline: it has version ${version}, and this one reads up to ${MIGRATIONS.length}. ` +
      "Upgrade this one, or set TOWLINE_HOME to another folder." +
      (existsSync(backup) ? `\nThe store as it was before its upgrade is ${backup}.` : ""),
  );
}

/** Creates or upgrades the store when it must, which only the holder of the home's lock may do. */
export function connectToStore(home: Home, holdsLock = false): Connection {
  home.create();
  if (sizeOf(home.store) === 0) {
    // Before SQLite sees it, which deletes the write-ahead log of an empty file.
    refuseIfLost(home, () => sizeOf(home.store) === 0);
    // SQLite would let others read a store that it makes. It gives its side files the same mode as this one.
    if (!existsSync(home.store)) writeFileSync(home.store, "", { flag: "a", mode: 0o600 });
  }
  const connection = connect(home.store, BUSY_TIMEOUT);
  try {
    if (versionOf(connection) < MIGRATIONS.length) bringUpToDate(home, connection, holdsLock);
    const version = versionOf(connection);
    if (version > MIGRATIONS.length) throw newerStore(home, version);
    connection.pragma("synchronous = FULL");
    // There, a plain fsync leaves the data in the drive's cache.
    if (process.platform === "darwin") connection.pragma("fullfsync = ON");
    return connection;
  } catch (error) {
    connection.close();
    throw explainDamage(home, error);
  }
}

export function openStore(home: Home, { holdsLock = false } = {}): Store {
  return new Store(connectToStore(home, holdsLock), Date.now, (error) => explainDamage(home, error));
}
