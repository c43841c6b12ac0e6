import { createHash } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { explainCause } from "../core/explain.ts";
import { outdatedAmong } from "../core/stack.ts";
import { testFolder } from "../system/fixtures/folder.ts";
import { Home } from "../system/home.ts";
import { refOf } from "./catalog.ts";
import { MIGRATIONS } from "./migrations.ts";
import { plans } from "./plans.ts";
import { connect } from "./sqlite.ts";
import { openStore } from "./store.ts";
import { parentsOf, tasks } from "./tasks.ts";
import { worktrees } from "./worktrees.ts";

/** A store of the first version. A column that a row leaves out gets the plainest value that it allows. */
function firstStore(rows: Record<string, object[]>) {
  const home = new Home(testFolder());
  const connection = connect(home.store, 0);
  connection.exec(`${MIGRATIONS[0]}; PRAGMA user_version = 1`);
  for (const [table, list] of Object.entries(rows)) {
    const required = connection.pragma(`table_info(${table})`).filter(({ notnull }) => notnull);
    for (const row of list) {
      const all = {
        ...Object.fromEntries(required.map(({ name, type }) => [name, type === "TEXT" ? "[]" : 1])),
        ...row,
      };
      const values = Object.values(all).map((value) => (typeof value === "object" ? JSON.stringify(value) : value));
      connection
        .prepare(`INSERT INTO ${table} ("${Object.keys(all).join('", "')}") VALUES (${values.map(() => "?")})`)
        .run(values);
    }
  }
  connection.close();
  const store = openStore(home);
  onTestFinished(() => store.close());
  return store;
}

test("a store from before replicas gains their settings, and its digests are those of the new records", () => {
  const store = firstStore({
    projects: [{ id: 1 }],
    plans: [{ id: "p" }],
    bases: [{ id: 1, plan: "p" }],
    tasks: [{ id: "p/a", plan: "p", spec: { settings: {} } }],
  });
  const { spec, replication, replicaOf } = tasks.get(store, "p/a");

  expect([spec.settings.replicas, spec.settings.synthesis, replication, replicaOf]).toEqual([[], false, null, null]);
  expect(refOf(store, "p/a").digest).toBe(createHash("sha256").update(JSON.stringify(spec)).digest("hex"));
});

test("a store from before restacking keeps what each task was built on, and gains the new settings", () => {
  const task = (id: string, rest: object) => ({
    id,
    plan: "p",
    spec: { settings: { repairs: 5 } },
    parent: "base",
    ...rest,
  });
  const store = firstStore({
    projects: [{ id: 1 }],
    plans: [{ id: "p", maxParallel: 7 }],
    bases: [{ id: 1, plan: "p" }],
    tasks: [
      task("a", { head: "a2" }),
      task("current", { head: "c1", builtOn: ["a2"] }),
      task("outdated", { head: "o1", builtOn: ["a1"] }),
      task("conflicted", { status: "blocked", block: { cause: { kind: "conflict" }, during: "working" } }),
    ],
    edges: ["current", "outdated"].map((id) => ({ task: id, need: "a" })),
    attempts: [1, 2].map((number) => ({ task: "a", number, head: `a${number}`, endedAt: 1 })),
    worktrees: [{ id: 1, plan: "p", task: "current" }],
  });
  const outdated = (id: string) => outdatedAmong(tasks.get(store, id), parentsOf(store, id)).length;

  expect([outdated("a"), outdated("current"), outdated("outdated")]).toEqual([0, 0, 1]);
  expect(tasks.get(store, "a").spec.settings).toMatchObject({
    repairs: 5,
    restack: "merge",
    review: false,
    finalChecks: [],
  });
  expect(tasks.get(store, "a")).toMatchObject({
    branch: "towline/a",
    issue: null,
    spec: { settings: { reviews: "ask" } },
  });
  expect(plans.get(store, "p")).toMatchObject({ maxChecks: 7, disk: { minFreeDisk: 500e6 } });
  expect(worktrees.get(store, 1).at).toBe("c1");
  expect(explainCause("conflicted", tasks.get(store, "conflicted").block.cause).fix).toBe(
    "towline task retry conflicted",
  );
});
