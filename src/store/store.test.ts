import { readFileSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { testFolder } from "../system/fixtures/folder.ts";
import { Home } from "../system/home.ts";
import { MIGRATIONS } from "./migrations.ts";
import { takeLock } from "./sqlite.ts";
import { hasStore, openStore } from "./store.ts";

vi.mock("./sqlite.ts", { spy: true });

function opened(home, options) {
  const store = openStore(home, options);
  onTestFinished(() => store.close());
  return store;
}

const versionOf = (store) => store.all("PRAGMA user_version")[0].user_version;

/** A home with a store of this version, which holds one row. */
function usedHome() {
  const home = new Home(testFolder());
  const store = openStore(home);
  store.run("CREATE TABLE kept AS SELECT 'row' AS value");
  store.close();
  return home;
}

/** For the rest of the test, this is a later Towline. */
function addMigration(sql) {
  MIGRATIONS.push(sql);
  onTestFinished(() => void MIGRATIONS.pop());
}

function holdLock(home) {
  const lock = takeLock(home.lock, 0);
  expect(lock).toBeDefined();
  onTestFinished(lock.release);
}

test("a new store gets the current version, and leaves the lock free", () => {
  const home = new Home(testFolder());
  expect(hasStore(home)).toBe(false);

  expect(versionOf(opened(home))).toBe(MIGRATIONS.length);

  expect(hasStore(home)).toBe(true);
  holdLock(home);
});

test("a current store opens while a controller holds the lock", () => {
  const home = usedHome();
  holdLock(home);

  expect(opened(home).all("SELECT value FROM kept")).toEqual([{ value: "row" }]);
});

test("an older store is upgraded, and keeps what it holds", () => {
  const home = usedHome();
  addMigration("ALTER TABLE kept ADD added DEFAULT 1");

  const store = opened(home);

  expect(versionOf(store)).toBe(MIGRATIONS.length);
  expect(store.all("SELECT * FROM kept")).toEqual([{ value: "row", added: 1 }]);
});

test("an upgrade that fails changes nothing", () => {
  const home = usedHome();
  MIGRATIONS.push("DELETE FROM kept; DROP TABLE missing");
  try {
    expect(() => openStore(home)).toThrow("no such table");
  } finally {
    MIGRATIONS.pop();
  }

  expect(opened(home).all("SELECT value FROM kept")).toEqual([{ value: "row" }]);
});

test("only the lock's holder upgrades a store", () => {
  const home = usedHome();
  addMigration("ALTER TABLE kept ADD added");
  // As if an older controller had the lock, but without the wait for it.
  vi.mocked(takeLock).mockReturnValue(undefined);
  onTestFinished(() => vi.mocked(takeLock).mockReset());

  expect(() => openStore(home)).toThrow(expect.objectContaining({ code: "store", fix: "towline controller stop" }));
  expect(versionOf(opened(home, { holdsLock: true }))).toBe(MIGRATIONS.length);
});

test("a newer store is refused, and left as it is", () => {
  const home = usedHome();
  const newer = openStore(home);
  newer.run(`PRAGMA user_version = ${MIGRATIONS.length + 1}`);
  newer.close();
  const before = readFileSync(home.store);

  for (const holdsLock of [false, true]) {
    expect(() => openStore(home, { holdsLock })).toThrow(
      expect.objectContaining({ code: "store", message: expect.stringContaining("written by a newer Towline") }),
    );
  }
  expect(readFileSync(home.store).equals(before)).toBe(true);
});
