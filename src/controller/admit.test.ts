import { expect, test } from "vitest";
import { world as storeWorld } from "../../test/support/store-world.ts";
import { afterFailedTurn, afterReport } from "../core/account.ts";
import { aSpec, aTask } from "../core/fixtures/task.ts";
import { afterTransient, RETRY_WINDOW } from "../core/retry.ts";
import { changeAccount, reopenAccount } from "../store/accounts.ts";
import { plans } from "../store/plans.ts";
import { slotsInUse, tasks, tasksDue } from "../store/tasks.ts";
import { moveTask } from "../store/transitions.ts";
import { admit } from "./admit.ts";

/** A real store on a clock that the test moves, with one plan whose tasks all use the account "acct". */
function world() {
  const { clock, store } = storeWorld();
  const controller = {
    store,
    environments: { of: () => ({}) },
    machines: {
      local: { freeSpace: () => 1 },
      get: () => ({ agentFacts: () => ({ account: "acct", confined: true, loginAdvice: "Log in" }) }),
    },
  };
  const add = (shortId, settings = {}, facts = {}) => {
    tasks.insert(
      store,
      aTask({ id: `p/${shortId}`, shortId, status: "working", parent: "c", spec: aSpec({}, settings), ...facts }),
    );
    return `p/${shortId}`;
  };
  const admits = (id) =>
    admit(controller, plans.get(store, "p"), moveTask(store, tasks.get(store, id), { status: "working" }), "local");
  const fail = (failure, model = "default", startedAt = clock.now) =>
    changeAccount(store, "acct", (account) =>
      afterFailedTurn(account, { failure, message: "No", model, startedAt }, clock.now, 0.5),
    );
  return { clock, store, add, admits, fail, task: (id) => tasks.get(store, id) };
}

test("a retry keeps its slot, and is not started once ten minutes have passed, as over a sleep", () => {
  const { clock, store, add, admits, task } = world();
  const [soon, late] = [add("soon"), add("late")];
  for (const id of [soon, late]) moveTask(store, task(id), afterTransient(task(id), "529", clock.now, 0.5));
  expect([tasksDue(store, "p"), slotsInUse(store).get("p")]).toEqual([[], 2]);

  clock.now += RETRY_WINDOW - 1;
  expect(tasksDue(store, "p")).toHaveLength(2);
  expect(admits(soon)).toBe(true);
  clock.now += 1;
  expect(admits(late)).toBe(false);
  expect(task(late).block.cause).toMatchObject({ kind: "provider", why: "exhausted" });
});

test("ten workers that are throttled together retry one at a time", () => {
  const { clock, add, admits, fail } = world();
  const ids = Array.from({ length: 10 }, (_, index) => add(`t${index}`));
  const accounts = ids.map(() => fail({ class: "transient", throttle: true }, "default", clock.now - 1));

  expect(accounts.at(-1).throttle.level).toBe(0);
  expect(ids.filter(admits)).toEqual([]);
  clock.now += 2000;
  expect(ids.filter(admits)).toEqual(["p/t0"]);
});

test("a usage limit closes one model's pool until its reset, and one with no reset time closes none", () => {
  const { clock, add, admits, fail, task } = world();
  const other = { agent: { name: "other", kind: "claude", model: "small", command: null } };
  const [same, small, manual] = [add("same"), add("small", other), add("manual", { resume: "manual" })];
  fail({ class: "limit", resetsAt: null });
  expect(admits(same)).toBe(true);

  fail({ class: "limit", resetsAt: clock.now + 5000 });
  expect([same, small, manual].filter(admits)).toEqual([small]);
  expect([task(same).wait.until, task(manual).status]).toEqual([clock.now + 5000, "blocked"]);
  clock.now += 5000;
  expect(admits(same)).toBe(true);
});

test("three unclassified failures close the account only when they come in a row, and reopening resumes its tasks", () => {
  const { store, add, admits, fail, task } = world();
  const id = add("a");
  for (const name of ["unclassified", "unclassified", "overflow", "unclassified", "unclassified"])
    fail({ class: name });
  expect(admits(id)).toBe(true);
  fail({ class: "unclassified" });
  expect(admits(id)).toBe(false);

  expect(reopenAccount(store, "acct", { why: "limit", model: "default" })).toEqual([]);
  expect(reopenAccount(store, "acct", { why: "unclassified", model: null })).toEqual(["p"]);
  expect(task(id).status).toBe("ready");
});

test("at the ceiling no new task starts, while one that has begun goes on; extra usage needs consent", () => {
  const { clock, store, add, admits } = world();
  const report = (usedPercent) =>
    changeAccount(store, "acct", (account) =>
      afterReport(
        account,
        { windows: [{ name: "5 hours", usedPercent, resetsAt: 2_000_000 }], extraUsage: "on" },
        clock.now,
      ),
    );
  const ids = [
    add("new"),
    add("begun", {}, { attempts: 1 }),
    add("bold", { usageCeiling: 100 }),
    add("paying", { usageCeiling: 100, extraUsage: true }),
  ];

  report(79);
  expect(ids.filter(admits)).toEqual(ids);
  report(80);
  expect(ids.filter(admits)).toEqual(ids.slice(1));
  report(100);
  reopenAccount(store, "acct", { why: "extra-usage", model: null });
  expect(ids.filter(admits)).toEqual(["p/paying"]);
  clock.now = 2_000_000;
  expect(ids.filter(admits)).toEqual(ids);
});

test("a window of one family of models holds back no other", () => {
  const { clock, store, add, admits } = world();
  const ids = ["claude-opus-5", "claude-sonnet-5"].map((model) =>
    add(model, { agent: { name: model, kind: "claude", model, command: null } }),
  );
  const windows = [{ name: "7 days (opus)", family: "opus", usedPercent: 100, resetsAt: 2_000_000 }];
  changeAccount(store, "acct", (account) => afterReport(account, { windows, extraUsage: "on" }, clock.now));

  expect(ids.filter(admits)).toEqual(["p/claude-sonnet-5"]);
});
