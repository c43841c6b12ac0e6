import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { testFolder } from "../system/fixtures/folder.ts";
import { Home } from "../system/home.ts";
import { backupOfVersion, newestBackup, recentBackup } from "./backups.ts";
import { MIGRATIONS } from "./migrations.ts";
import { renewRecentBackup } from "./recent-backup.ts";
import { connect, takeLock } from "./sqlite.ts";
import { openStore } from "./store.ts";

const VERSION = MIGRATIONS.length;
const HOUR = 60 * 60_000;

function change(home: Home, ...statements: string[]) {
  const store = openStore(home);
  for (const sql of statements) store.run(sql);
  store.close();
}

function usedHome() {
  const home = new Home(testFolder());
  change(home, "CREATE TABLE kept AS SELECT 'old' AS value");
  return home;
}

function ask(file: string, sql = "SELECT value FROM kept") {
  const connection = connect(file, 0);
  try {
    return connection.prepare(sql).pluck().all();
  } finally {
    connection.close();
  }
}

/** For the rest of the test, this is a later Towline. */
function addMigration(sql: string) {
  MIGRATIONS.push(sql);
  onTestFinished(() => void MIGRATIONS.splice(VERSION));
}

test("an upgrade first backs the store up, with what is only in its log, for the user's eyes alone", () => {
  const home = usedHome();
  const reader = openStore(home);
  onTestFinished(() => reader.close());
  // Rows are ordered by their rowid in places, and a plain VACUUM may change it.
  reader.run("INSERT INTO kept (rowid, value) VALUES (70, 'logged')");
  expect(newestBackup(home)).toBeUndefined();
  addMigration("DELETE FROM kept");

  change(home);

  const backup = backupOfVersion(home, VERSION);
  expect(ask(home.store)).toEqual([]);
  expect(ask(backup, "SELECT rowid || value FROM kept")).toEqual(["1old", "70logged"]);
  expect([ask(backup, "PRAGMA user_version"), ask(backup, "PRAGMA journal_mode")]).toEqual([[VERSION], ["wal"]]);
  expect([statSync(backup).mode & 0o777, statSync(home.backups).mode & 0o777]).toEqual([0o600, 0o700]);
  MIGRATIONS.pop();
  expect(() => openStore(home)).toThrow(`before its upgrade is ${backup}`);
});

test("a store that cannot be backed up is not upgraded, and the lock is let go", () => {
  const home = usedHome();
  addMigration("DELETE FROM kept");
  mkdirSync(`${backupOfVersion(home, VERSION)}/in the way`, { recursive: true });

  expect(() => openStore(home)).toThrow("was not upgraded");

  expect([ask(home.store), ask(home.store, "PRAGMA user_version")]).toEqual([["old"], [VERSION]]);
  expect(readdirSync(home.backups)).toHaveLength(1);
  const lock = takeLock(home.lock, 0);
  lock?.release();
  expect(lock).toBeDefined();
});

test("the recent backup follows each change of a small store, whatever a crash left of the last", () => {
  const home = usedHome();
  renewRecentBackup(home, Date.now());
  writeFileSync(`${recentBackup(home)}.partial`, "half a copy");
  change(home, "INSERT INTO kept VALUES ('new')");

  renewRecentBackup(home, Date.now());

  expect(ask(recentBackup(home))).toEqual(["old", "new"]);
  expect(readdirSync(home.backups).sort()).toEqual(["recent.db"]);
});

test("a large store is copied once an hour", () => {
  const home = usedHome();
  renewRecentBackup(home, Date.now());
  change(home, "CREATE TABLE large AS SELECT zeroblob(17 << 20)", "INSERT INTO kept VALUES ('new')");

  renewRecentBackup(home, Date.now());
  expect(ask(recentBackup(home))).toEqual(["old"]);
  renewRecentBackup(home, Date.now() + HOUR);
  expect(ask(recentBackup(home))).toEqual(["old", "new"]);
});

test.for<[string, (home: Home) => void]>([
  ["empty", (home) => writeFileSync(home.store, "")],
  [
    "damaged",
    (home) => {
      const bytes = readFileSync(home.store);
      writeFileSync(home.store, bytes.fill(0xff, bytes.length - 4096));
    },
  ],
  [
    "damaged",
    // Every page is sound, so only the check of the copy can tell.
    (home) => {
      const connection = connect(home.store, 0).unsafeMode();
      connection.exec(`INSERT INTO kept VALUES (NULL); PRAGMA writable_schema = ON;
        UPDATE sqlite_schema SET sql = 'CREATE TABLE kept (value NOT NULL)' WHERE name = 'kept'`);
      connection.close();
    },
  ],
])("a store that is %s does not replace a good backup (%#)", ([what, spoil]) => {
  const home = usedHome();
  renewRecentBackup(home, Date.now());
  spoil(home);

  expect(() => renewRecentBackup(home, Date.now())).toThrow(`is ${what}`);

  expect(ask(recentBackup(home))).toEqual(["old"]);
});

test.for<[string, (home: Home) => void]>([
  ["a mirror", (home) => mkdirSync(home.mirrors)],
  ["a write-ahead log", (home) => appendFileSync(`${home.store}-wal`, "frames")],
  ["a backup", (home) => renewRecentBackup(home, Date.now())],
])("no store is made beside %s", ([, leave]) => {
  const home = usedHome();
  leave(home);
  rmSync(home.store);
  const before = readdirSync(home.root);

  expect(() => openStore(home)).toThrow("is missing");

  expect(readdirSync(home.root)).toEqual(before);
});

test("the empty file that a crash leaves of a first store is taken up", () => {
  const home = new Home(testFolder());
  writeFileSync(home.store, "");

  change(home);

  expect(ask(home.store, "PRAGMA user_version")).toEqual([VERSION]);
});

test("a first store whose log has no migration yet is not taken for a lost one", () => {
  const home = new Home(testFolder());
  const maker = connect(home.store, 0);
  onTestFinished(() => void maker.close());
  maker.exec("PRAGMA journal_mode = WAL; CREATE TABLE early (value)");

  change(home);

  expect(ask(home.store, "PRAGMA user_version")).toEqual([VERSION]);
});
