import fc from "fast-check";
import { expect, test } from "vitest";
import { CATEGORIES } from "../core/catalog.ts";
import { TASK_STATUSES } from "../core/task.ts";
import { testFolder } from "../system/fixtures/folder.ts";
import { hashOf } from "../system/hash.ts";
import { Home } from "../system/home.ts";
import { countMatches, entriesAfter, refOf, startOfCatalog, tallyAttention } from "./catalog.ts";
import { CATALOG_MIGRATION } from "./catalog-migration.ts";
import {
  addPlans,
  addTask,
  apply,
  insertPlain,
  PLANS,
  projectOf,
  recount,
  tallyOf,
  writes,
} from "./fixtures/catalog.ts";
import { MIGRATIONS } from "./migrations.ts";
import { grantRequest, makeRequest, requests } from "./requests.ts";
import { connect } from "./sqlite.ts";
import { emptyStore, openStore, Store } from "./store.ts";
import { deleteUntouchedTask } from "./tasks.ts";

const FILTERS = [undefined, ...PLANS].flatMap((plan) =>
  [undefined, 1, 2].flatMap((project) => [undefined, ...CATEGORIES].map((attention) => ({ plan, project, attention }))),
);

function expectIndexToEqualRecount(store: Store) {
  const all = recount(store);
  for (const filter of FILTERS) {
    const { plan, project, attention } = filter;
    const matching = all.filter(
      (task) =>
        (!plan || task.plan === plan) &&
        (!project || projectOf(task) === project) &&
        (!attention || task.counts[attention] > 0),
    );
    const counts = new Map();
    for (const { status } of matching) counts.set(status, (counts.get(status) ?? 0) + 1);
    const listed = entriesAfter(store, filter, TASK_STATUSES, startOfCatalog(store), 1000);

    expect(countMatches(store, filter)).toEqual(counts);
    expect(listed.map(({ id }) => id)).toEqual(matching.map(({ id }) => id));
  }
  for (const status of TASK_STATUSES)
    expect(tallyAttention(store, [status])).toEqual(tallyOf(all.filter((task) => task.status === status)));
  expect(all.map(({ id }) => refOf(store, id).digest)).toEqual(all.map(({ spec }) => hashOf(spec)));
}

test("the indexed counts and digests equal a recount after random writes", () => {
  const property = fc.property(fc.array(writes, { minLength: 60, maxLength: 150 }), (some) => {
    const store = addPlans(emptyStore());
    for (const write of some) apply(store, write);
    expectIndexToEqualRecount(store);
    store.close();
  });
  fc.assert(property, { seed: 6, numRuns: 25, endOnFailure: true });
});

test("a store from before the catalog is indexed whole, and stays so", () => {
  const home = new Home(testFolder());
  const version = MIGRATIONS.indexOf(CATALOG_MIGRATION);
  const connection = connect(home.store, 0);
  connection.exec(`${MIGRATIONS.slice(0, version).join(";")}; PRAGMA user_version = ${version}`);
  const older = new Store(connection, Date.now);
  const some = fc.sample(writes, { seed: 6, numRuns: 600 });
  older.write(() => {
    addPlans(older);
    for (const write of some.slice(0, 400)) apply(older, write);
  });
  const before = tallyOf(recount(older));
  older.close();
  const store = openStore(home);

  expect(Object.values(before)).not.toContain(0);
  expect(tallyAttention(store, TASK_STATUSES)).toEqual(before);
  expectIndexToEqualRecount(store);

  store.write(() => {
    for (const write of some.slice(400)) apply(store, write);
  });
  expectIndexToEqualRecount(store);
  store.close();
});

test("a task that is removed and brought back while a request names it is counted until that ends", () => {
  const store = addPlans(emptyStore());
  addTask(store, "p/a");
  const request = makeRequest(store, "p", "land", { kind: "land", tasks: ["p/a"], squash: false });
  deleteUntouchedTask(store, "p/a");
  addTask(store, "p/a");
  expect(tallyAttention(store, TASK_STATUSES)).toMatchObject({ jobs: 1, jobsTasks: 1 });

  grantRequest(store, requests.get(store, request));
  expect(tallyAttention(store, TASK_STATUSES)).toMatchObject({ jobs: 0, jobsTasks: 0 });
});

test("a plan's own jobs are counted while they are open, and for no task", () => {
  const store = addPlans(emptyStore());
  insertPlain(store, "worktrees", { plan: "p" });
  insertPlain(store, "worktrees", { plan: "p", owed: "remove" });
  insertPlain(store, "launches", { id: "over", plan: "p", purpose: "combine", open: 0 });
  insertPlain(store, "launches", { id: "running", plan: "p", purpose: "baseline" });
  makeRequest(store, "p", "open", { kind: "open", base: 1 });

  expect(tallyAttention(store, TASK_STATUSES)).toMatchObject({ jobs: 3, jobsTasks: 0 });
});
