import { expect, test } from "vitest";
import { MINUTE, world } from "../../../test/support/store-world.ts";
import { FAILURE } from "../../core/fixtures/task.ts";
import { AT_REST } from "../../core/seat.ts";
import { resumeForMail, spendWake } from "../../store/mail-wakes.ts";
import { messages } from "../../store/messages.ts";
import { bases, plans } from "../../store/plans.ts";
import { projects } from "../../store/projects.ts";
import { questions } from "../../store/questions.ts";
import { seats, taskIn } from "../../store/seats.ts";
import { tasks } from "../../store/tasks.ts";
import { moveTask } from "../../store/transitions.ts";
import { Environments } from "../environments.ts";
import { Lookout } from "../lookout.ts";
import { noticeFailedWakes } from "./notice.ts";

const BLOCK = { cause: { kind: "failed", failure: FAILURE, repairs: 0 }, during: "verifying" };

/** The plan "p" has a lead, and "q" has only its project's operator. */
function steered() {
  const own = world();
  const { store, addPlan, addTask } = own;
  addPlan("q");
  for (const [id, plan] of [
    ["plan@p", "p"],
    ["project@r", null],
  ]) {
    addPlan(id, { moving: false });
    addTask("seat", { plan: id, ...AT_REST });
    seats.insert(store, { id, project: 1, plan, holder: { kind: "resident" }, since: 0, seen: [], wakesLeft: 5 });
  }
  const environments = new Environments(store);
  for (const plan of ["p", "q"]) environments.supply({ plan, environment: {} });
  const lookout = new Lookout({ store, environments });
  const look = () => {
    lookout.noteChange();
    lookout.look();
    // A turn starts only for a task that is ready, and only a turn calls a model.
    return ["plan@p", "project@r"].filter((id) => taskIn(store, { id }).status !== "waiting");
  };
  return { ...own, environments, look };
}

test("an hour of healthy running starts no turn of a lead or an operator, and the first stall starts one", () => {
  const { store, clock, addTask, addWorker, addMail, look } = steered();
  const pulses = ["p", "q"].map((plan) => addWorker("long", { plan }));
  for (let tick = 1; tick <= 360; tick++) {
    clock.now += 10_000;
    const plan = tick % 2 ? "p" : "q";
    // One makes a call every four minutes. The other spends twenty inside each.
    if (tick % 24 === 0) pulses[0]({ lastActiveAt: clock.now });
    if (tick % 120 === 1)
      pulses[1]({
        lastActiveAt: clock.now,
        open: [{ id: "1", label: "make", startedAt: clock.now, state: "running" }],
      });
    if (tick % 15 === 0) addTask(`done${tick}`, { plan, status: "delivered", attempts: 1, head: "h", copied: "h" });
    if (tick % 45 === 0) addMail(`${plan}/long`, `m${tick}`);
    expect(look(), `after ${tick * 10} s`).toEqual([]);
  }

  clock.now += 10 * MINUTE;
  expect(look()).toEqual(["plan@p"]);
  tasks.update(store, "q/long", { status: "blocked", block: BLOCK });
  clock.now += MINUTE;
  expect(look()).toEqual(["plan@p", "project@r"]);
  expect(seats.get(store, "project@r").order.findings.map(({ subject }) => subject)).not.toContain("p/long");
});

test("a finding wakes once, and again when it comes back, but not in a plan that is stopped", () => {
  const { store, clock, addTask, look } = steered();
  addTask("a", { status: "blocked", block: BLOCK });
  const later = () => {
    moveTask(store, taskIn(store, { id: "plan@p" }), AT_REST);
    clock.now += MINUTE;
    return look();
  };
  expect([look(), later()]).toEqual([["plan@p"], []]);
  tasks.update(store, "p/a", { since: clock.now });
  plans.update(store, "p", { status: "stopped" });
  expect(later()).toEqual([]);
  plans.update(store, "p", { status: "active" });
  expect(later()).toEqual(["plan@p"]);
});

test.for([
  { kind: "interrupted" },
  { kind: "stopped" },
  { kind: "opened", boot: "", processes: [] },
  { kind: "budget", overrun: { kind: "cost", limit: 1, spent: 2 } },
])("a task that is blocked as $kind wakes nobody, even with mail", (cause) => {
  const { addTask, addMail, look } = steered();
  for (const plan of ["p", "q"])
    addMail(addTask("a", { plan, status: "blocked", block: { cause, during: "working" } }), plan);
  expect(look()).toEqual([]);
});

test("a permit wakes nobody, and a worker's question does", () => {
  const { store, clock, addWorker, look } = steered();
  addWorker("a");
  const asked = {
    plan: "p",
    task: "p/a",
    text: "May I?",
    choices: [],
    state: "open",
    suspends: false,
    askedBy: "worker",
    askedAt: clock.now,
  };
  questions.insert(store, { ...asked, permit: { launch: "p/a", request: "1" } });
  expect(look()).toEqual([]);
  questions.insert(store, asked);
  clock.now += MINUTE;
  expect(look()).toEqual(["plan@p"]);
});

test("an operator hears only of its own project's tasks", () => {
  const { store, clock, addTask, look } = steered();
  const project = projects.insert(store, { name: "s", root: "/s", gitDir: "/s/.git", consents: [] });
  const { id: _id, ...own } = bases.first(store, "WHERE plan = 'q'");
  addTask("there", { plan: "q", base: bases.insert(store, { ...own, project }), status: "blocked", block: BLOCK });
  expect(look()).toEqual([]);
  addTask("here", { plan: "q", status: "blocked", block: BLOCK });
  clock.now += MINUTE;
  expect(look()).toEqual(["project@r"]);
  expect(seats.get(store, "project@r").order.findings.map(({ subject }) => subject)).toEqual(["q/here"]);
});

test("with no wake left, only the user's mail reaches a resident, and none does once its plan is completed", () => {
  const { store, addMail } = steered();
  const task = taskIn(store, { id: "plan@p" });
  seats.update(store, "plan@p", { wakesLeft: 0 });
  addMail(task.id, "agent's", { sender: "the operator in project@r" });
  addMail(task.id, "notice#1");
  resumeForMail(store, task, { isNew: true });
  expect(tasks.get(store, task.id).status).toBe("waiting");
  addMail(task.id, "user's");
  expect(spendWake(store, task)).toBe(true);
  plans.update(store, "p", { status: "completed" });
  expect(spendWake(store, task)).toBe(false);
});

test("a notice that cannot be delivered causes no other", () => {
  const { store, environments, addTask, addMail } = steered();
  const notice = (plan) =>
    noticeFailedWakes({ store, environments }, plans.get(store, plan), messages.all(store, "WHERE plan = ?", plan));
  addMail(addTask("a", { status: "blocked", block: BLOCK }), "m", { failures: 1 });
  notice("p");
  notice("p");
  store.run("UPDATE messages SET failures = 3");
  tasks.update(store, "plan@p/seat", { status: "blocked", block: BLOCK });
  notice("plan@p");
  expect(messages.all(store, "").map(({ task }) => task)).toEqual(["p/a", "plan@p/seat"]);
});
