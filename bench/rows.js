import { createHash } from "node:crypto";
import { createRequire } from "node:module";
import { join } from "node:path";

/** A home's store, with the function that its triggers call. */
export function openDatabase(home) {
  const library = Number(process.versions.napi) >= 10 ? "better-sqlite3" : "better-sqlite3-12";
  const Sqlite = createRequire(import.meta.url)(library);
  const db = new Sqlite(join(home, "towline.db"));
  db.function("digest_of", (json) => createHash("sha256").update(json).digest("hex"));
  return db;
}

/** Gives a function that inserts a copy of the table's first row, with some columns changed. */
export function copier(db, table) {
  const template = db.prepare(`SELECT * FROM ${table}`).get();
  const columns = Object.keys(template);
  const insert = db.prepare(`INSERT INTO ${table} ("${columns.join('", "')}") VALUES (@${columns.join(", @")})`);
  return (change) => insert.run({ ...template, ...change }).lastInsertRowid;
}
