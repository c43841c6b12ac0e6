import { describe } from "vitest";
import { findings, found } from "../report/case.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { expect, isRunning, test, until } from "../support/scenario.ts";
import type { Towline } from "../support/towline.ts";
import { decides, FAILS_ONCE, lead, PASTES } from "./leading.ts";
import { withLead } from "./support.ts";

const WAITS = decides("waited", "It needs a person.");

/** Seats an operator that is a command, and gives its seat. */
async function detach(sandbox: Sandbox, towline: Towline, script: string, settings = {}): Promise<string> {
  sandbox.write("home/towline.yaml", JSON.stringify({ agents: lead(sandbox, script).agents, ...settings }));
  return (await towline.ok("operator", "--detach", "--agent", "boss")).seat;
}

describe("mail from agents", () => {
  test("spends wakes, so that a lead and an operator do not write to each other for ever", async ({
    sandbox,
    repo,
    towline,
  }) => {
    const seat = await detach(sandbox, towline, "towline send plan@p Pong >&2; echo {}", { leadWakes: 1 });
    await towline.run(repo.plan({ ...lead(sandbox, `towline send ${seat} Ping >&2; echo {}`), tasks: ["a"] }));

    await towline.ok("send", "plan@p", "Begin");

    await until(
      async () => (await findings(towline)).some(({ kind, actionable }) => kind === "wakes-spent" && actionable),
      250,
    );
    for (const each of ["plan@p", seat]) await towline.settled(each);
    expect(sandbox.lines("woken")).toEqual(["plan@p", seat, "plan@p"]);
    expect((await towline.ok("message", "list", "--state", "queued")).messages).toMatchObject([{ text: "Ping" }]);
    expect((await towline.json("session", "wake", seat)).error.fix).toBe(`towline plan start ${seat}`);

    await towline.ok("plan", "start", seat);
    expect((await sandbox.logged("woken", 4)).at(-1)).toBe(seat);
  });

  test("interrupts only while a wake is left", async ({ sandbox, repo, towline }) => {
    const seat = await detach(sandbox, towline, sandbox.gate("never"), { leadWakes: 1 });
    const asLead = await withLead(sandbox, repo, towline, { tasks: ["a"] });
    await towline.ok("send", seat, "Stay");
    await sandbox.logged("woken");
    await asLead.ok("send", seat, "One", "--interrupt");
    await sandbox.logged("woken", 2);

    await asLead.ok("send", seat, "Two", "--interrupt");
    await towline.ok("send", seat, "Three", "--interrupt");

    await sandbox.logged("woken", 3);
    expect(sandbox.read("packet.3")).toContain("Three");
    expect((await towline.ok("seat", "list")).seats).toContainEqual(
      expect.objectContaining({ id: seat, wakesLeft: 0 }),
    );
  });

  test("that is sent on is the caller's, and does not go to its own seat", async ({ sandbox, repo, towline }) => {
    const asLead = await withLead(sandbox, repo, towline, { run: sandbox.gate("never"), tasks: ["a", "b"] });
    await towline.reaches("a", "working");
    await until(async () => (await towline.task("a")).attempts.length > 0);
    await towline.ok("send", "a", "Hello", "--id", "m1");

    expect((await asLead.json("message", "cancel", "m1", "--to", "plan@p")).error.message).toContain("your own seat");
    const { sent } = await asLead.ok("message", "cancel", "m1", "--to", "p/b");
    expect((await towline.ok("message", "show", sent[0])).sender).toBe("the lead of p");
  });
});

describe("a lead's plan", () => {
  const busy = (sandbox: Sandbox) => lead(sandbox, `${sandbox.log("pid", "$$")}; ${sandbox.gate("go")}; ${PASTES}`);

  test.for([
    ["plan", "cancel", "p"],
    ["archive", "p", "--abandon"],
  ])("that ends by %s %s takes its seat with it", async (command, { sandbox, repo, towline }) => {
    await towline.run(repo.plan({ ...busy(sandbox), tasks: ["a"] }));
    await towline.ok("send", "plan@p", "First");
    const [pid] = await sandbox.logged("pid");
    await towline.ok("send", "plan@p", "Second");

    await towline.ok(...command);

    await until(() => !isRunning(Number(pid)));
    await towline.settled("plan@p");
    expect([await findings(towline), (await towline.ok("seat", "list")).total]).toEqual([[], 0]);
    expect((await towline.json("send", "plan@p", "Third")).error.message).toContain("has ended");
    expect(sandbox.lines("woken")).toHaveLength(1);
  });

  test("that is stopped with --now ends its turn, and wakes it again once started", async ({
    sandbox,
    repo,
    towline,
  }) => {
    await towline.run(repo.plan({ ...FAILS_ONCE, ...busy(sandbox), tasks: ["a"] }), "--detach");
    const [pid] = await sandbox.logged("pid");

    await towline.ok("plan", "stop", "p", "--now");

    expect(isRunning(Number(pid))).toBe(false);
    sandbox.open("go");
    await towline.ok("plan", "start", "p");
    expect(await towline.settled()).toMatchObject({ done: true });
  });

  test("that is stopped lets it only read, and keeps its mail until it is started", async ({
    sandbox,
    repo,
    towline,
  }) => {
    await towline.run(repo.plan({ ...FAILS_ONCE, ...busy(sandbox), tasks: ["a"] }), "--detach");
    await sandbox.logged("pid");

    await towline.ok("plan", "stop", "p");
    sandbox.open("go");
    await towline.settled("plan@p");

    expect((await towline.task("a")).status).toBe("blocked");
    expect((await towline.ok("send", "plan@p", "Hello", "--id", "m1")).next).toBe("towline plan start p");
    await towline.settled("plan@p");
    expect(sandbox.lines("woken")).toHaveLength(1);
    await towline.ok("plan", "start", "p");
    expect(await towline.settled()).toMatchObject({ done: true });
    await towline.settled("plan@p");
    expect((await towline.ok("message", "show", "m1")).state).toBe("delivered");
  });

  test("says when its lead has failed", async ({ sandbox, repo, towline }) => {
    const { stdout } = await towline.exec(
      "run",
      repo.plan({ ...FAILS_ONCE, ...lead(sandbox, "exit 3"), tasks: ["a"] }),
    );
    expect(stdout).toMatch(/the lead in plan@p cannot go on: .*exited with 3.* Fix: towline task retry plan@p\/seat/);
  });
});

test("a lead that has mail and a finding at once takes a turn for each", async ({ sandbox, repo, towline }) => {
  const plan = repo.plan({ repairs: 0, run: "false", ...lead(sandbox, WAITS), leadWakes: 1, tasks: ["a"] });
  await towline.runStuck(plan);
  await towline.ok("task", "retry", "a");
  await towline.settled();
  await towline.ok("send", "plan@p", "Hello");
  expect((await towline.task("plan@p")).fix).toBe("towline seat take plan@p");

  await towline.runStuck(plan);

  expect(await towline.task("plan@p")).toMatchObject({ status: "waiting" });
  expect((await towline.ok("plan", "show", "p")).decisions).toHaveLength(2);
});

describe("work that is stuck already wakes an operator", () => {
  test("that takes the project's seat", async ({ sandbox, repo, towline }) => {
    await towline.runStuck(repo.plan({ ...FAILS_ONCE, tasks: ["a"] }));
    await detach(sandbox, towline, PASTES);
    expect(await towline.settled()).toMatchObject({ done: true });
  });

  test("once the plan's own seat is released", async ({ sandbox, repo, towline }) => {
    await towline.runStuck(repo.plan({ ...FAILS_ONCE, tasks: ["a"] }));
    await towline.ok("seat", "take", "plan@p");
    await towline.settled(await detach(sandbox, towline, PASTES));
    await found(towline, "blocked");
    await towline.ok("seat", "release", "plan@p");
    expect(await towline.settled()).toMatchObject({ done: true });
  });
});
