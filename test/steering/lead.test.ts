import { describe } from "vitest";
import { findings } from "../report/case.ts";
import { expect, kindsOf, statuses, test, until, WRITES_OWN_FILE } from "../support/scenario.ts";
import { decides, FAILS_ONCE, lead, PASTES } from "./leading.ts";

describe("a lead that stays", () => {
  test("clears a blocked task with no person, on the record, and is no part of the plan's work", async ({
    sandbox,
    repo,
    towline,
  }) => {
    const plan = repo.plan({
      ...FAILS_ONCE,
      ...lead(sandbox, PASTES),
      tasks: ["a", { id: "b", needs: ["a"], run: WRITES_OWN_FILE }],
    });

    const { code, stdout } = await towline.exec("run", plan);

    expect([code, stdout]).toEqual([
      0,
      expect.stringContaining("a: The lead acted on the finding `blocked`: Pasted the fix."),
    ]);
    expect(sandbox.lines("woken")).toEqual(["plan@p"]);
    expect(sandbox.read("packet.1")).toMatch(
      /lead of the plan p.*Leading a plan.*## Needs you\n\n### Finding 1: blocked, p\/a/s,
    );
    expect((await towline.ok("plan", "list")).plans.map(({ id }) => id)).toEqual(["p"]);
    expect((await towline.ok("task", "list")).total).toBe(2);
    expect((await towline.ok("usage", "--plan", "p")).total.attempts).toBe(4);
    expect((await towline.ok("plan", "show")).decisions).toMatchObject([{ subject: "p/a", outcome: "acted" }]);
    expect(await towline.json("plan", "cancel", "plan@p")).toMatchObject({ code: 2 });
  });

  test("is not woken by a healthy run, nor twice by one finding, and gets only the changed sections", async ({
    sandbox,
    repo,
    towline,
  }) => {
    const tasks = [
      "a",
      { id: "b", run: `${sandbox.gate("b")}; false` },
      { id: "c", run: `${sandbox.gate("c")}; towline question ask c 'Which?'` },
    ];
    await towline.run(
      repo.plan({ repairs: 0, ...lead(sandbox, decides("waited", "It needs a person.")), tasks }),
      "--detach",
    );
    await towline.reaches("a", "delivered");
    expect(sandbox.lines("woken")).toEqual([]);

    sandbox.open("b");
    await until(
      async () => (await findings(towline)).some(({ decision }) => decision === "The lead waited: It needs a person."),
      250,
    );
    sandbox.open("c");
    await towline.settled();
    await towline.ok("plan", "start");
    await towline.settled();

    expect(sandbox.lines("woken")).toHaveLength(2);
    expect(sandbox.read("packet.2")).toContain("Finding 1: question, p/c");
    expect(sandbox.read("packet.2")).not.toMatch(/Ready for review|Launches/);
  });

  test("leaves its seat once its wakes are used up", async ({ sandbox, repo, towline }) => {
    const plan = repo.plan({
      repairs: 0,
      checks: ["false"],
      ...lead(sandbox, PASTES),
      leadWakes: 2,
      tasks: [{ id: "a", checks: [] }],
    });
    const { code, stdout } = await towline.exec("run", plan);
    expect([code, stdout]).toEqual([1, expect.stringContaining("has been woken `leadWakes` times")]);
    expect([sandbox.lines("woken").length, (await towline.ok("seat", "list")).total]).toEqual([2, 0]);
  });

  test("stops when its budget is spent, which the report says", async ({ sandbox, repo, towline }) => {
    const settings = { ...lead(sandbox, `sleep 0.1; ${PASTES}`), leadBudget: { time: "1ms" } };
    await towline.runStuck(repo.plan({ repairs: 0, run: "false", ...settings, tasks: ["a"] }));
    expect(sandbox.lines("woken")).toHaveLength(1);
    expect(await findings(towline)).toContainEqual(
      expect.objectContaining({ kind: "budget", fix: expect.stringContaining("plan start plan@p --budget") }),
    );
  });

  test("takes mail, and an interrupt", async ({ sandbox, repo, towline }) => {
    const script = `[ $TOWLINE_ATTEMPT != 1 ] || ${sandbox.gate("never")}; echo {}`;
    await towline.run(repo.plan({ ...lead(sandbox, script), tasks: ["a"] }));
    await towline.ok("send", "plan@p", "First");
    await sandbox.logged("woken");
    await towline.ok("send", "plan@p", "Second", "--interrupt");
    await towline.settled("plan@p");
    expect([sandbox.read("packet.1"), sandbox.read("packet.2")]).toEqual([
      expect.stringContaining("First"),
      expect.stringContaining("Second"),
    ]);
    expect(kindsOf(await towline.task("plan@p"))).toEqual(["steer", "steer"]);
  });

  test("that fails sends one notice to the project's seat", async ({ sandbox, repo, towline }) => {
    await towline.ok("seat", "take");
    await towline.runStuck(repo.plan({ ...FAILS_ONCE, ...lead(sandbox, "exit 3"), tasks: ["a"] }));
    await towline.ok("plan", "start", "plan@p");
    await towline.settled("plan@p");
    const { collected } = await towline.ok("seat", "take");
    expect(collected).toMatchObject([
      { text: expect.stringContaining("plan@p/seat could not be woken for its findings") },
    ]);
  });

  test("splits a task within the plan's scope and commands, and running the file again keeps that", async ({
    sandbox,
    repo,
    towline,
  }) => {
    const tries = [
      "--check 'touch x'",
      "--scope '/etc/**'",
      "--scope 'src/../x'",
      "--scope src/first.txt --check true",
    ].map((flags) => `towline task add First --plan p --split big ${flags} --json >> tries`);
    const run = 'mkdir -p src; echo "$TOWLINE_ATTEMPT" > "src/$TOWLINE_TASK.txt"';
    const tasks = [
      { id: "a", checks: ["grep -qv 1 src/a.txt", "true"] },
      { id: "big", needs: ["a"], scope: ["src/**"] },
    ];
    const plan = repo.plan({ repairs: 0, run, ...lead(sandbox, `${tries.join("; ")}; ${PASTES}`), tasks });

    await towline.run(plan);

    const replies = sandbox
      .read("tries")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(replies.map(({ ok }) => ok)).toEqual([false, false, false, true]);
    expect(replies[0].error.fix).toBe("towline task add --plan p --check='touch x' --split=big -- First");
    expect(statuses(await towline.run(plan))).toEqual({ a: "delivered", big: "delivered", first: "delivered" });
    expect(await towline.task("big")).toMatchObject({ parents: ["p/first"], attempts: [{}] });
    expect(repo.files("towline/p/big")).toEqual(["README.md", "src/a.txt", "src/big.txt", "src/first.txt"]);
  });
});

describe("a seat", () => {
  test("has one holder, keeps its mail for the next, and narrows its holder's report", async ({ repo, towline }) => {
    for (const id of ["p", "q"]) await towline.runStuck(repo.plan({ ...FAILS_ONCE, tasks: ["a"] }, id));
    await towline.ok("seat", "take", "plan@p");
    await towline.ok("send", "plan@p", "Look at a");
    expect((await findings(towline)).map(({ kind, subject }) => [kind, subject])).toEqual([
      ["blocked", "p/a"],
      ["mail-seat", "plan@p/seat"],
    ]);

    await towline.ok("seat", "release", "plan@p");
    expect((await towline.ok("seat", "list")).seats).toMatchObject([{ id: "plan@p", holder: null, mail: 1 }]);
    expect((await towline.exec("seat", "take", "plan@p")).stdout).toContain("Look at a");
    expect((await towline.ok("message", "list")).messages).toMatchObject([{ state: "delivered" }]);
    expect(await towline.json("seat", "take", "p")).toMatchObject({ code: 2 });
  });

  test("gets one notice of a wake that has failed for good", async ({ sandbox, repo, towline }) => {
    await towline.ok("seat", "take");
    await towline.run(repo.plan({ setup: `test -e ${sandbox.path("never")}`, tasks: ["a"] }), "--draft");
    await towline.ok("send", "a", "Hello", "--id", "m1");
    await towline.ok("plan", "start");
    await towline.settled();
    await towline.ok("task", "retry", "a");
    await towline.settled();
    expect((await towline.ok("seat", "take")).collected).toMatchObject([
      { text: expect.stringContaining("p/a could not be woken for the message m1") },
    ]);
  });
});

test("a task that is added to a finished plan runs on its needs, and a started one is not split", async ({
  repo,
  towline,
}) => {
  await towline.run(repo.plan({ checks: ["true"], tasks: ["a"] }));
  expect(await towline.json("task", "add", "Part", "--split", "a")).toMatchObject({ code: 1 });
  expect(await towline.json("task", "add", "Other", "--id", "A")).toMatchObject({ code: 2 });
  await towline.ok("task", "add", "b", "--needs", "a", "--check", "test -f a.txt");
  expect(await towline.settled()).toMatchObject({ done: true, revision: 2 });
  expect((await towline.task("b")).contract.checks).toEqual(["true", "test -f a.txt"]);
});
