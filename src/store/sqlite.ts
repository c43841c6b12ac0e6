import type Database from "better-sqlite3";
import { hasCode, messageOf, TowlineError } from "../core/errors.ts";
import { defineDigest } from "./digest.ts";

export type Connection = Database.Database;

/** Its JavaScript is bundled and its addon named, since finding and loading them file by file takes 6 ms. */
function connectWith12(path: string, timeout: number): Connection {
  const Sqlite: typeof Database = require("better-sqlite3-12/lib/database.js");
  return new Sqlite(path, { timeout, nativeBinding: require("better-sqlite3-12/build/Release/better_sqlite3.node") });
}

/** Version 13 crashes Node 20, and version 12 must be compiled for each Node. Both are installed. */
function open(path: string, timeout: number): Connection {
  const name = Number(process.versions.napi) >= 10 ? "better-sqlite3" : "better-sqlite3-12";
  try {
    if (name === "better-sqlite3-12") return connectWith12(path, timeout);
    const Sqlite: typeof Database = require(name);
    return new Sqlite(path, { timeout });
  } catch (error) {
    if (error instanceof Error && error.name === "SqliteError") throw error;
    throw new TowlineError(
      "store",
      `The SQLite library ${name} does not load under Node ${process.versions.node}: ${messageOf(error).split("\n")[0]}\n` +
        "Install Towline again with this Node, and let that library's install script run.",
    );
  }
}

export function connect(path: string, timeout: number): Connection {
  const connection = open(path, timeout);
  defineDigest(connection);
  return connection;
}

/** Whether SQLite has found that a file is not a sound database. */
export function isDamage(error: unknown): boolean {
  return error instanceof Error && "code" in error && /^SQLITE_(CORRUPT|NOTADB)/.test(String(error.code));
}

/**
 * Takes the home's lock, which the system frees when this process dies. Nothing else in this process may open the
 * file: closing any handle to it would free the lock.
 */
export function takeLock(path: string, timeout: number): { release(): void } | undefined {
  const connection = connect(path, timeout);
  try {
    connection.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return { release: () => void connection.close() };
  } catch (error) {
    connection.close();
    if (hasCode(error, "SQLITE_BUSY")) return undefined;
    throw error;
  }
}
