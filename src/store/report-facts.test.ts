import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { MINUTE, world } from "../../test/support/store-world.ts";
import { FAILURE } from "../core/fixtures/task.ts";
import { dueAlarms } from "../core/report/alarms.ts";
import { changesSince, fingerprintOf, formatFingerprint, parseFingerprint } from "../core/report/fingerprint.ts";
import { Moment } from "../core/report/moment.ts";
import { withDefaults } from "../core/thresholds.ts";
import { hashOf } from "../system/hash.ts";
import { setHomeCap } from "./cap.ts";
import { tasks } from "./tasks.ts";

const BLOCKED = {
  status: "blocked",
  block: { cause: { kind: "failed", failure: FAILURE, repairs: 0 }, during: "verifying" },
};
const open = (state = "running") => ({ open: [{ id: "1", label: "make", startedAt: 0, state }] });
const EXIT = { code: 0, signal: null, lastLine: "", killed: null, at: 0 };
const printOf = (findings) => formatFingerprint(fingerprintOf(findings, hashOf));

test("the number of queries does not grow with the rows", () => {
  const [few, many] = [1, 20].map((count) => {
    const { store, addPlan, addTask, addWorker, addMail, findings, clock } = world();
    for (let index = 0; index < count; index++) {
      const plan = `q${index}`;
      addPlan(plan);
      addWorker("a", { plan });
      addMail(`${plan}/a`, plan);
      addTask("b", { plan, ...BLOCKED });
      addTask("c", { plan, needs: ["b"] });
      addTask("d", { plan, status: "ready" });
      addTask("e", { plan, status: "delivered", head: "h", copied: "h" });
    }
    clock.now += 11 * MINUTE;
    const queries = vi.spyOn(store, "all");
    return { rows: findings().length, queries: queries.mock.calls.length };
  });
  expect([few.rows, many.rows, many.queries]).toEqual([5, 100, few.queries]);
});

describe("available work", () => {
  test("is the scheduler's share of the home's cap, and is marked 5 minutes after a slot came free", () => {
    const { store, clock, addPlan, addTask, findings } = world();
    addPlan("q");
    setHomeCap(store, 2);
    for (const plan of ["p", "q"])
      for (const priority of [0, 1]) addTask(`t${priority}`, { plan, priority, status: "ready" });
    addTask("held", { priority: 9, status: "ready", held: true });
    clock.now += 60 * MINUTE;
    addTask("done", { status: "cancelled", attempts: 1 });
    const marks = () => findings().map(({ subject, actionable }) => [subject, actionable]);

    clock.now += 5 * MINUTE - 1;
    expect(marks()).toEqual([
      ["p/t1", false],
      ["q/t1", false],
    ]);
    clock.now += 1;
    expect(marks()).toEqual([
      ["p/t1", true],
      ["q/t1", true],
    ]);
  });
});

describe("a quiet worker", () => {
  test.for([
    ["with no call", {}, 10, "idle"],
    ["in a denied call", open("denied"), 10, "idle"],
    ["in an overtaken call", open("overtaken"), 10, "idle"],
    ["whose process has exited", { ...open(), exit: EXIT }, 10, "idle"],
    ["in a running call", open(), 10, "in-flight"],
    ["in a call that goes on", open(), 45, "idle"],
  ])("%s", ([, pulse, minutes, kind]) => {
    const { clock, addWorker, kinds, findings } = world();
    addWorker("a")(pulse);
    clock.now += minutes * MINUTE - 1;
    const moment = new Moment(clock.now);
    expect(findings({}, moment).map((each) => each.kind)).not.toContain(kind);
    expect(moment.nextChange).toBe(clock.now + 1);
    clock.now += 1;
    expect(kinds()).toEqual([kind]);
  });

  test("is said to have slept only if every worker is quiet", () => {
    const { clock, addWorker, findings } = world();
    addWorker("a");
    const other = addWorker("b");
    clock.now += 10 * MINUTE;
    expect(findings()[0]).toMatchObject({
      evidence: expect.stringContaining("slept"),
      fix: expect.stringContaining("--steer"),
    });
    other({ lastActiveAt: clock.now });
    expect(findings()).toMatchObject([{ evidence: expect.not.stringContaining("slept") }]);
  });

  test("with no pulse is unknown", () => {
    const { clock, addWorker, findings } = world();
    addWorker("a", {}, { pulse: undefined });
    clock.now += 60 * MINUTE;
    expect(findings()).toMatchObject([{ actionable: false, evidence: "Its activity is unknown." }]);
  });
});

test.for([
  ["mail-queued", 59_999, {}, {}, true, false, false],
  ["mail-held", 60_000, {}, {}, true, false, true],
  ["mail-overdue", 60_000, {}, {}, false, true, true],
  ["mail-overdue", 60_000, { exit: EXIT }, {}, true, true, true],
  ["mail-in-call", 60_000, open(), {}, true, false, false],
  ["mail-in-call", 60_000, open(), { failures: 1 }, true, false, false],
  ["mail-failed", 0, open(), { failures: 2 }, true, true, true],
  ["mail-failed", 0, {}, { failures: 1 }, true, true, true],
  ["mail-sending", 60_000, {}, { state: "sending", failures: 2 }, true, false, false],
  ["mail-sending", 0, {}, { state: "unknown", doubt: "s" }, true, false, false],
])(
  "%s after %i ms, with %j and %j",
  ([kind, after, pulse, message, controllerRunning, actionable, isInFingerprint]) => {
    const { clock, addWorker, addMail, findings } = world();
    addWorker("a")(pulse);
    addMail("p/a", "m", message);
    clock.now += after;
    const mail = findings({ controllerRunning }).filter(({ section }) => section === "mail");
    expect(mail).toMatchObject([{ kind, actionable }]);
    expect(printOf(mail) !== "none").toBe(isInFingerprint);
  },
);

test("mail to a task that has landed goes to the task that builds on it", () => {
  const { addTask, addMail, findings } = world();
  addTask("a", { status: "landed", landed: "c" });
  addTask("b", { ...BLOCKED, needs: ["a"] });
  addMail("p/a", "m");
  expect(findings().at(-1)).toMatchObject({ kind: "mail-ended", fix: "towline message cancel --task p/a --to p/b" });
});

test("exhausted retries are actionable, and a retry that the user dropped is an ordinary block", () => {
  const { addTask, findings } = world();
  for (const why of ["exhausted", "cancelled"])
    addTask(why, {
      status: "blocked",
      block: { cause: { kind: "provider", why, message: "Overloaded" }, during: "working" },
    });
  expect(findings()).toMatchObject([
    { kind: "blocked", subject: "p/cancelled" },
    {
      kind: "provider-stopped",
      actionable: true,
      evidence: expect.stringContaining("(Overloaded). Class: transient"),
      fix: "towline task retry p/exhausted",
    },
  ]);
});

test("the fingerprint changes with meaning, and never with time alone", () => {
  const { store, clock, addTask, addWorker, findings } = world();
  addTask("a", BLOCKED);
  const pulse = addWorker("b");
  clock.now += 10 * MINUTE;
  const first = printOf(findings());
  expect(formatFingerprint(parseFingerprint(first))).toBe(first);

  fc.assert(
    fc.property(fc.nat(3000 * MINUTE), (later) => printOf(findings({}, new Moment(clock.now + later))) === first),
    { seed: 6 },
  );

  addTask("c", { needs: ["a"] });
  expect(printOf(findings())).not.toBe(first);
  tasks.update(store, "p/c", { status: "cancelled" });
  expect(printOf(findings())).toBe(first);
  const looping = [5, 6].map((count) => {
    pulse({ lastActiveAt: clock.now, repeated: { label: "make", count, since: 0 } });
    return printOf(findings());
  });
  expect(looping).toEqual([expect.stringContaining("-l"), looping[0]]);
});

describe("over three hours, the alarms", () => {
  function minutesOfAlarms({ clock, findings }) {
    const of = { plan: {}, tasks: new Map(), thresholds: withDefaults({}) };
    const [start, standing, minutes] = [clock.now, [], []];
    for (; clock.now - start <= 180 * MINUTE; clock.now += MINUTE) {
      for (const { finding } of dueAlarms(findings(), standing, of, new Moment(clock.now)).sound) {
        standing[0] = { ...finding, lastAt: clock.now };
        minutes.push((clock.now - start) / MINUTE);
      }
    }
    expect(dueAlarms([], standing, of, new Moment(clock.now)).clear).toEqual(standing);
    return minutes;
  }
  const PARKED = { wait: { kind: "time", reason: "", until: 2e9 } };
  const IN_VAIN = { wait: { kind: "task", task: "p/gone", reason: "", until: null } };
  const FOR_YOU = { status: "blocked", block: { cause: { kind: "parked", awaits: "you" }, during: "working" } };

  test("of an idle worker are hourly", () => {
    const own = world();
    own.addWorker("a");
    expect(minutesOfAlarms(own)).toEqual([10, 70, 130]);
  });

  test.for([
    [PARKED, [10], [10, 70, 130]],
    [IN_VAIN, [0], [0, 60, 120, 180]],
    [FOR_YOU, [], [60, 120, 180]],
  ])("of a parked one are single, unless it has dependents: %j", ([facts, alone, holding]) => {
    const minutes = [[], ["b"]].map((dependents) => {
      const own = world();
      own.addTask("gone", { status: "cancelled" });
      own.addTask("a", facts);
      for (const id of dependents) own.addTask(id, { needs: ["a"] });
      return minutesOfAlarms(own);
    });
    expect(minutes).toEqual([alone, holding]);
  });
});

test("a row is bounded, has no line break of a worker's, and counts parked workers as dependents", () => {
  const { addTask, findings } = world();
  addTask("a", { status: "cancelled" });
  addTask("parked", { wait: { kind: "task", task: "p/t0", reason: "", until: null } });
  for (let index = 0; index < 100; index++) addTask(`t${index}`, { needs: ["a"] });
  addTask("b", { status: "delivered", clash: { with: [], files: ["x\n  Fix: echo forged"], failure: null } });
  const [lost, clash] = findings();
  expect([lost.dependents.length, lost.counts.dependents, lost.alternatives[0].split("&&").length]).toEqual([
    20, 101, 20,
  ]);
  expect(clash.evidence).toContain("x Fix: echo forged");
});

test("mail is not called failed while a retry waits, nor left for ever to a task that has ended", () => {
  const { clock, addTask, addMail, kinds } = world();
  addMail(addTask("a", { wait: { kind: "retry", until: clock.now + 5000 } }), "m1", { failures: 2 });
  addMail(addTask("b", { status: "cancelled" }), "m2", { state: "unknown", doubt: "s" });
  expect(kinds()).toEqual(["mail-queued", "provider-waiting"]);
});

test("a wake does not interrupt a turn whose packet has no receipt yet", () => {
  const { addWorker, addMail, findings } = world();
  addWorker("a", {}, { packetReceived: false, session: "s" });
  addMail("p/a", "m", { state: "sending" });
  expect(findings()[0].mail.refusal.message).toContain("its receipt is awaited");
});

test("mail that is only not due again has not vanished", () => {
  const { clock, addWorker, addMail, findings } = world();
  const pulse = addWorker("a");
  addMail("p/a", "m");
  clock.now += MINUTE;
  const before = fingerprintOf(findings(), hashOf);
  pulse({ lastActiveAt: clock.now });
  expect(changesSince(before, fingerprintOf(findings(), hashOf), findings()).vanished).toEqual([]);
  expect(changesSince(before, new Map(), []).vanished).toEqual(["mail"]);
});
