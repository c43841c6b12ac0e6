import { expect, test } from "vitest";
import { MINUTE, world } from "../../../test/support/store-world.ts";
import { FAILURE } from "../../core/fixtures/task.ts";
import { AT_REST } from "../../core/seat.ts";
import { messages } from "../../store/messages.ts";
import { plans } from "../../store/plans.ts";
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
