import fc from "fast-check";
import { expect, test } from "vitest";
import { CATEGORIES } from "../../core/catalog.ts";
import { aSpec } from "../../core/fixtures/task.ts";
import {
  addPlans,
  addTask,
  apply,
  creations,
  PLANS,
  PROJECTS,
  projectOf,
  recount,
  tallyOf,
  writes,
} from "../../store/fixtures/catalog.ts";
import { emptyStore } from "../../store/store.ts";
import { deleteUntouchedTask } from "../../store/tasks.ts";
import { list } from "./list.ts";

function catalog() {
  const store = addPlans(emptyStore());
  const page = (input = {}, root = "/home") =>
    list.run(input, { store, home: { root }, cwd: "/", identity: { role: "user" } });
  const ids = async (input) => (await page(input)).tasks.map(({ id }) => id);
  return { store, page, ids };
}

const sometimes = (values) => fc.oneof({ arbitrary: fc.constant(undefined), weight: 4 }, fc.constantFrom(...values));
const inputs = fc.record({
  project: sometimes(PROJECTS),
  plan: sometimes(PLANS),
  status: sometimes(["ready", "blocked", "archived"]),
  attention: sometimes(CATEGORIES),
  search: sometimes(["b", "É", "%", "_", "🙂", "SHOP", '"']),
  all: fc.boolean(),
  limit: fc.constantFrom(undefined, 1, 7, 100, 100),
});

const folded = (text) => text.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
const isInScope = (task, { all, status }) => task.status !== "archived" || all || status === "archived";

function matches(task, input) {
  const { project, plan, status, attention, search } = input;
  const name = PROJECTS[projectOf(task) - 1];
  const texts = [task.id, task.spec.contract.title, name, ...task.spec.tags];
  return (
    isInScope(task, input) &&
    (!project || name === project) &&
    (!plan || task.plan === plan) &&
    (!status || task.status === status) &&
    (!attention || task.counts[attention] > 0) &&
    (!search || texts.some((text) => folded(text).includes(folded(search))))
  );
}

function expectCut(shown, isCut, whole, limit) {
  expect(isCut).toBe(Buffer.byteLength(whole) > limit);
  if (!isCut) return expect(shown).toBe(whole);
  const kept = [...shown].slice(0, -1);
  expect(shown).toBe(`${[...whole].slice(0, kept.length).join("")}…`);
  expect(limit - Buffer.byteLength(shown)).toBeOneOf([0, 1, 2, 3]);
}

test("a walk through random Unicode tasks during writes has no repeat, gap or oversized reply", async () => {
  const seen = { endedEarly: 0, laterPages: 0 };
  const start = fc.array(creations, { minLength: 50, maxLength: 110 });
  const between = fc.array(fc.array(writes, { maxLength: 8 }), { minLength: 12, maxLength: 12 });
  const property = fc.asyncProperty(start, between, inputs, async (created, batches, input) => {
    const { store, page } = catalog();
    for (const write of [...created, ...batches.at(-1)]) apply(store, write);
    // The tasks that the walk has yet to pass, in order. One that is created from here on is never among them.
    let ahead = recount(store).map(({ id }) => id);
    let cursor: string | null | undefined;
    for (let number = 0; cursor !== null; number++) {
      // From the twelfth page on nothing is written, so a long walk goes on in large steps.
      const limit = number < batches.length ? input.limit : 100;
      const reply = await page({ ...input, limit, cursor });
      const now = recount(store);
      const matching = new Map(now.filter((task) => matches(task, input)).map((task) => [task.id, task]));
      const due = ahead.filter((id) => matching.has(id));
      const shown = reply.tasks.map(({ id }) => id);

      expect(Buffer.byteLength(`${JSON.stringify({ ok: true, data: reply })}\n`)).toBeLessThanOrEqual(32 * 1024);
      expect(shown).toEqual(due.slice(0, Math.max(shown.length, 1)));
      expect(shown.length).toBeLessThanOrEqual(limit ?? 20);
      expect(reply.nextCursor === null).toBe(shown.length === due.length);
      expect(reply.total).toBe(matching.size);
      for (const row of reply.tasks) {
        const { status, spec } = matching.get(row.id);
        expect([row.status, row.goalMissing]).toEqual([status, spec.contract.goal === ""]);
        expectCut(row.title, row.titleCut, spec.contract.title, 256);
        expectCut(row.summary, row.summaryCut, spec.contract.goal, 512);
      }
      const inScope = now.filter((task) => isInScope(task, input));
      for (const name of CATEGORIES) {
        const ids = inScope.filter(({ counts }) => counts[name] > 0).map(({ id }) => id);
        expect(reply.attention[name]).toMatchObject({
          count: tallyOf(inScope)[name],
          tasks: ids.length,
          refs: ids.slice(0, 4).map((task) => ({ task })),
          omitted: Math.max(0, ids.length - 4),
          filter: name,
        });
      }

      seen.laterPages += Number(number > 0);
      seen.endedEarly += Number(reply.nextCursor !== null && shown.length < (limit ?? 20));
      const changed = (batches[number] ?? []).map((write) => apply(store, write));
      ahead = ahead.slice(ahead.indexOf(shown.at(-1)) + 1).filter((id) => !changed.includes(id));
      cursor = reply.nextCursor;
    }
    store.close();
  });
  // Shrinking a whole walk would take minutes.
  await fc.assert(property, { seed: 6, numRuns: 40, endOnFailure: true });

  expect(seen.endedEarly).toBeGreaterThan(3);
  expect(seen.laterPages).toBeGreaterThan(50);
});

test("a task that takes the place of the newest stays out of a walk that has begun", async () => {
  const { store, page, ids } = catalog();
  for (const id of ["p/a", "p/b", "p/c"]) addTask(store, id);
  const { nextCursor } = await page({ limit: 1 });
  deleteUntouchedTask(store, "p/c");
  addTask(store, "p/d");

  expect(await ids({ cursor: nextCursor })).toEqual(["p/b"]);
});

test("a cursor works with another limit, but not with other filters, another scope or a part missing", async () => {
  const { store, page, ids } = catalog();
  for (const id of ["p/a", "p/b", "p/c"]) addTask(store, id);
  const { nextCursor: cursor } = await page({ plan: "p", limit: 1 });
  const others = [{ plan: undefined }, { all: true }, { status: "waiting" }, { search: "p" }, { project: "Shop" }];

  expect(await ids({ plan: "p", cursor, limit: 5 })).toEqual(["p/b", "p/c"]);
  for (const other of [...others, { attention: "work" }])
    await expect(page({ plan: "p", cursor, ...other })).rejects.toThrow("other filters or another scope");
  await expect(page({ plan: "p", cursor }, "/another-home")).rejects.toThrow("another scope");
  await expect(page({ plan: "p", cursor: cursor.slice(0, -2) })).rejects.toMatchObject({
    message: expect.stringContaining("the whole `nextCursor`"),
    fix: "towline task list --plan=p",
  });
});

test("a search is literal, ignores only ASCII case, and looks at nothing but id, title, tags and project", async () => {
  const { store, ids } = catalog();
  addTask(store, "p/Alpha", { spec: aSpec({ title: "100% École", goal: "hidden" }) });
  addTask(store, "p/beta", { spec: { ...aSpec({ title: "1000 écoles" }), tags: ["Red", "a_b"] } }, 2);
  const found = async (search) => (await ids({ search })).join();

  for (const search of ["P/aL", "0%", "ÉCOLE", "shop"]) expect(await found(search)).toBe("p/Alpha");
  for (const search of ["rED", "_", "école", "日本"]) expect(await found(search)).toBe("p/beta");
  for (const search of ["hidden", 'd","a', "npm", "1_0"]) expect(await found(search)).toBe("");
  await expect(found("x".repeat(1025))).rejects.toThrow("at most 1024 bytes");
});

test("a row that cannot fit ends the page before it, and is then an error", async () => {
  const { store, page } = catalog();
  addTask(store, "p/a");
  addTask(store, `p/${"b".repeat(20_000)}`);
  const first = await page();

  expect(first.tasks).toMatchObject([{ id: "p/a" }]);
  await expect(page({ cursor: first.nextCursor })).rejects.toMatchObject({ code: "too_large" });
});
