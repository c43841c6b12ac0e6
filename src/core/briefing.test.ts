import { expect, test } from "vitest";
import { brief } from "./briefing.ts";
import { aSpec, aTask } from "./fixtures/task.ts";

const briefOn = (task, facts = {}) =>
  brief({
    task: aTask(task),
    ref: { task: "p/a", revision: 1, digest: "d" },
    ...{ reason: null, fix: null, activity: null, needs: [], messages: [], questions: [], now: 100 },
    ...facts,
  });
const need = (id, status) => ({ id, status, landed: null });
const message = (id, state, rest = {}) => ({ id, state, text: id, createdAt: 0, expiresAt: null, ...rest });

test.for([
  ["blocked", { fix: "towline task retry p/a" }, "fix", "towline task retry p/a"],
  ["waiting", { needs: [need("p/x", "working"), need("p/y", "blocked")] }, "wait", "towline task context p/y"],
  ["ready", { needs: [need("p/x", "delivered")] }, "wait", null],
  ["working", {}, "wait", "towline task logs p/a"],
  ["delivered", {}, "land", "towline land p/a"],
  ["landed", {}, "archive", "towline archive p/a --landed"],
  ["cancelled", {}, "none", null],
])("the next action of a task that is %s", ([status, facts, action, command]) => {
  expect(briefOn({ status }, facts)).toMatchObject({ next: { action, command }, cuts: [] });
});

test("a retry that is waiting is told with its time and the failure", () => {
  const retries = { count: 2, since: 0, message: "529" };
  const task = { retries, wait: { kind: "retry", until: 500 }, next: { kind: "work", retry: true }, repairsUsed: 1 };

  expect(briefOn(task).retries).toEqual({
    repairs: { used: 1, most: 2 },
    automatic: { used: 2, most: 5, enabled: true, state: "waiting", nextAt: 500, lastFailure: "529" },
  });
});

test("a cut keeps unmet needs and mail that has not arrived, and says how to get the rest", () => {
  const many = (make) => Array.from({ length: 30 }, (_, index) => make(index));
  const { needs, mail, cuts } = briefOn(
    {},
    {
      needs: [...many((index) => need(`p/${index}`, "delivered")), need("p/last", "working")],
      messages: [
        message("old", "queued"),
        message("expired", "queued", { expiresAt: 50 }),
        ...many((index) => message(`m${index}`, "delivered")),
      ],
    },
  );

  expect([needs[0].task, mail[0].id, mail[1].id]).toEqual(["p/last", "old", "m29"]);
  expect(cuts).toEqual([
    { field: "needs", omitted: 11, rest: "towline task show p/a" },
    { field: "mail", omitted: 12, rest: "towline message list --task p/a" },
  ]);
});

test.for(["x", "🙂", "\u0001"])("a briefing stays within 32 KiB when every text is a long run of %j", (character) => {
  const text = character.repeat(20_000);
  const lines = Array(100).fill(text);
  const briefing = briefOn(
    {
      spec: aSpec({ title: text, goal: text, scope: lines, acceptance: lines, checks: lines, smoke: text }),
      retries: { count: 1, since: 0, message: text },
    },
    {
      reason: text,
      activity: text,
      messages: lines.map((_, index) => message(`m${index}`, "queued", { text })),
      questions: lines.map((_, id) => ({ id, state: "open", text })),
    },
  );

  expect(Buffer.byteLength(JSON.stringify({ ok: true, data: briefing }))).toBeLessThan(32 * 1024);
  expect(briefing.contract.goal).toMatch(/…$/);
  expect(briefing.cuts).toHaveLength(11);
  expect(briefing.cuts).toContainEqual({
    field: "checks",
    omitted: 100 - briefing.contract.checks.length,
    rest: "towline task inspect p/a --digest d",
  });
});
