import { expect, test } from "vitest";
import { criticalPathOf } from "../critical-path.ts";
import { explainWaitFor } from "../explain-provider.ts";
import { MOST_LANES, MOST_SPANS, timelineOf } from "./timeline.ts";
import { kindOfWait } from "./waits.ts";

// Times are written in seconds.
const S = 1000;
let attempts = 0;
const task = (id, status, since = 0, rest = {}) => ({
  id: `p/${id}`,
  status,
  since: since * S,
  createdAt: 0,
  held: false,
  wait: null,
  awaitsBase: false,
  replicaOf: null,
  ...rest,
});
const ran = (id, kind, from, to?, rest = {}) => ({
  task: id && `p/${id}`,
  kind,
  from: from * S,
  to: to ? to * S : null,
  open: to === undefined,
  failure: null,
  attempt: ["check", "baseline"].includes(kind) ? null : { id: ++attempts, number: 1, agent: "x" },
  ...rest,
});
const mark = (id, kind, at, text = "") => ({ task: `p/${id}`, kind, at: at * S, text });
const needs = (id, need) => ({ task: `p/${id}`, need: `p/${need}`, parent: true });
const facts = (given) => ({
  plan: "p",
  edges: [],
  gates: [],
  activities: [],
  marks: [],
  permits: [],
  usage: [],
  ...given,
});
const drawn = (given, now = 100) =>
  Object.fromEntries(
    timelineOf(facts(given), now * S).lanes.map(({ id, spans }) => [
      id,
      spans.map(({ kind, from, to, open }) => `${kind} ${from / S}-${open ? "" : to / S}`).join(", "),
    ]),
  );

test("a task waits for its needs, then for a slot, and for nothing once it is delivered", () => {
  expect(
    drawn({
      tasks: [task("a", "delivered", 12), task("b", "delivered", 45), task("c", "working", 12)],
      edges: [needs("b", "a")],
      activities: [
        ran("a", "work", 0, 10),
        ran("a", "check", 10.2, 12),
        ran("c", "work", 12),
        ran("b", "work", 30, 40),
      ],
      marks: [mark("a", "delivered", 12), mark("b", "delivered", 45)],
    }),
  ).toEqual({
    "p/a": "work 0-10, check 10.2-12",
    "p/b": "needs 0-12, slot 12-30, work 30-40, delivery 40-45",
    "p/c": "slot 0-12, work 12-",
  });
});

test("a block is a wait for a person, and a plan in which nothing runs has no wait for a slot", () => {
  expect(
    drawn({
      tasks: [task("a", "ready", 50), task("b", "waiting"), task("c", "ready", 0, { held: true })],
      edges: [needs("b", "a")],
      activities: [ran("a", "work", 5, 10)],
      marks: [mark("a", "blocked", 10), mark("a", "ready", 50)],
    }),
  ).toEqual({ "p/a": "idle 0-5, work 5-10, person 10-50, idle 50-", "p/b": "needs 0-", "p/c": "person 0-" });
});

test("a limit lasts until the next attempt, and a gate until it is cleared", () => {
  expect(
    drawn({
      tasks: [task("a", "working", 60), task("b", "working", 20), task("c", "waiting")],
      gates: [
        { task: "p/b", state: "proved" },
        { task: "p/c", state: "open" },
      ],
      activities: [ran("a", "work", 0, 10), ran("b", "work", 20), ran("a", "work", 60)],
      marks: [mark("a", "waiting", 10, "the provider failed; retry 1"), mark("b", "note", 20)],
    }),
  ).toEqual({ "p/a": "work 0-10, limit 10-60, work 60-", "p/b": "gate 0-20, work 20-", "p/c": "gate 0-" });
});

test.for([
  [{ kind: "retry", until: 1 }, "limit"],
  [{ kind: "account", until: 1, refusal: { why: "throttle" } }, "limit"],
  [{ kind: "account", until: 1, refusal: { why: "ceiling" } }, "limit"],
  [
    { kind: "account", until: 1, refusal: { why: "closed", closure: { why: "limit", until: 1, message: "" } } },
    "limit",
  ],
  [{ kind: "time", until: 1, reason: "CI is being throttled" }, "parked"],
  [{ kind: "task", task: "p/a", reason: "" }, "parked"],
  [{ kind: "join", task: "p/a" }, "needs"],
  [{ kind: "replicas" }, "replicas"],
  [{ kind: "choice" }, "replicas"],
])("the history's line for %j is read back as %s", ([wait, kind]) => {
  expect(kindOfWait(explainWaitFor({ retries: null, spec: { settings: {} } }, wait, 0))).toBe(kind);
});

test("the lead and the plan's checks come first, and a task waits for its replicas", () => {
  const lead = task("", "waiting", 0, { id: "plan@p/seat" });
  expect(
    Object.entries(
      drawn({
        tasks: [
          task("a", "waiting", 2, { wait: { kind: "replicas" } }),
          task("a+1", "working", 2, { replicaOf: "p/a", createdAt: 2 * S }),
          lead,
        ],
        activities: [ran("", "consult", 0, 1, { task: lead.id }), ran(null, "baseline", 1, 2), ran("a+1", "work", 2)],
      }),
    ),
  ).toEqual([
    ["plan@p/seat", "consult 0-1"],
    ["p", "baseline 1-2"],
    ["p/a", "base 0-2, replicas 2-"],
    ["p/a+1", "work 2-"],
  ]);
});

test("a replica that has failed waits for nobody", () => {
  const tasks = [task("a", "cancelled", 10), task("a+1", "blocked", 10, { replicaOf: "p/a" })];
  const lanes = drawn({ tasks, activities: [ran("a+1", "work", 0, 10)], marks: [mark("a+1", "warning", 10)] });
  expect(lanes["p/a+1"]).toBe("work 0-10");
});

test("a permit's wait is not the agent's time, and what is unknown is not zero", () => {
  const { lanes, totals } = timelineOf(
    facts({
      tasks: [task("a", "cancelled", 30)],
      activities: [ran("a", "work", 0, 30), ran("a", "check", 30, null)],
      permits: [{ task: "p/a", text: "rm", from: 10 * S, to: null }],
    }),
    100 * S,
  );
  expect(lanes[0].spans).toMatchObject([{ time: 10 * S }, { kind: "person", time: 20 * S }, { time: null }]);
  expect(lanes[0].spans[0].attempt.usage).toMatchObject({ cost: { total: null }, tokens: { total: null } });
  expect(totals.find(({ kind }) => kind === "check").unmeasured).toBe(1);
});

test("cuts are marked, and the totals count what was cut", () => {
  const tasks = Array.from({ length: MOST_LANES + 2 }, (_, index) => task(index, "delivered"));
  const activities = Array.from({ length: MOST_SPANS + 3 }, (_, index) =>
    ran(String(MOST_LANES), "work", index, index + 1),
  );
  const { lanes, cut, totals } = timelineOf(facts({ tasks, activities }), 100 * S);
  expect([lanes.length, cut]).toEqual([MOST_LANES, 2]);
  expect(lanes.at(-1)).toMatchObject({ cut: 3, time: activities.length * S, spans: { length: MOST_SPANS } });
  expect(totals).toMatchObject([{ count: activities.length }]);
});

const pathOf = (given) => criticalPathOf(facts(given), 100 * S);
const idsOf = ({ tasks }) => tasks.map(({ id }) => id.slice(2)).join("");

test("the critical path goes by measured time, in which replicas overlap", () => {
  const path = pathOf({
    tasks: [..."abcd"].map((id) => task(id, "delivered")),
    edges: [needs("b", "a"), needs("d", "b"), needs("d", "c")],
    activities: [
      ran("a", "work", 0, 5),
      ran("b", "work", 5, 10),
      ran("c+1", "work", 0, 20),
      ran("c+2", "work", 0, 30),
      ran("d", "work", 60, 61),
    ],
  });
  expect([idsOf(path), path.measured]).toEqual(["cd", 31 * S]);
});

test("an unfinished task counts as the median delivered one, and with none the longest line wins", () => {
  const waiting = [task("b", "waiting"), task("c", "waiting")];
  const edges = [needs("c", "b")];
  const path = pathOf({ tasks: [task("a", "delivered"), ...waiting], edges, activities: [ran("a", "work", 0, 10)] });
  expect(path).toMatchObject({ tasks: [{ id: "p/b", time: null }, { id: "p/c" }], assumed: 10 * S });
  expect(idsOf(pathOf({ tasks: [task("a", "working"), ...waiting], edges, activities: [ran("a", "work", 0)] }))).toBe(
    "bc",
  );
  expect(pathOf({ tasks: [] }).tasks).toEqual([]);
});
