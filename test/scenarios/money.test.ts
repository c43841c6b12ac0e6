import { expect, isRunning, statuses, test, until, WRITES_OWN_FILE } from "../support/scenario.ts";

const slowAtFirst = (sandbox) =>
  `echo $TOWLINE_ATTEMPT >> tries; ${sandbox.log("started", "$$")}; [ $TOWLINE_ATTEMPT != 1 ] || ${sandbox.gate("never")}`;

test("a task's budget interrupts it and keeps the work, and its fix grants as much again", async ({
  sandbox,
  repo,
  towline,
}) => {
  const plan = await towline.runStuck(
    repo.plan({ tasks: [{ id: "a", run: slowAtFirst(sandbox), budget: { time: "2s" } }, "b"] }),
  );

  expect(statuses(plan)).toEqual({ a: "blocked", b: "delivered" });
  expect(plan.tasks[0].reason).toContain("budget of 2s is spent");
  expect(isRunning(Number(sandbox.lines("started")[0]))).toBe(false);
  await towline.ok("task", "retry", "a");
  expect((await towline.settled()).fix).toBe(plan.fix);
  await towline.paste(plan.fix);
  await towline.reaches("a", "delivered");
  expect(repo.git("show", "towline/p/a:tries")).toBe("1\n2");
});

test("a plan's budget stops all of it, until the file raises it", async ({ sandbox, repo, towline }) => {
  const settings = { run: slowAtFirst(sandbox), tasks: ["a", "b"] };
  const plan = await towline.runStuck(repo.plan({ budget: "time=3s", ...settings }));

  expect(plan).toMatchObject({
    status: "stopped",
    fix: expect.stringMatching(/^towline plan start p --budget time=\d+s$/),
  });
  expect(sandbox.lines("started").map(Number).filter(isRunning)).toEqual([]);
  sandbox.open("never");
  await towline.run(repo.plan({ budget: { time: "1h" }, ...settings }));
  expect(repo.git("show", "towline/p/a:tries")).toBe("1\n2");
});

test("--until starts nothing after its time, and lets what is running finish", async ({ sandbox, repo, towline }) => {
  const run = `${sandbox.log("started")}; ${sandbox.gate("go")}; ${WRITES_OWN_FILE}`;
  const file = repo.plan({ run, tasks: ["a", { id: "b", needs: ["a"] }] });
  await towline.run(file, "--detach");
  await sandbox.logged("started");
  const stuck = towline.runStuck(file, "--until", new Date(Date.now() + 5000).toISOString());
  await until(async () => (await towline.ok("plan", "show")).status === "stopped", 300);
  sandbox.open("go");
  const plan = await stuck;

  expect(statuses(plan)).toEqual({ a: "delivered", b: "ready" });
  await towline.paste(plan.fix);
  expect((await towline.settled()).done).toBe(true);
  expect((await towline.json("run", file, "--until", "soon")).code).toBe(2);
});

test("usage tells zero from unknown, and wall time from agent time", async ({ sandbox, repo, towline }) => {
  const file = repo.plan({
    budget: "$5",
    run: `${sandbox.log("started")}; ${sandbox.gate("go")}; ${WRITES_OWN_FILE}`,
    tasks: ["a", "b"],
  });
  await towline.run(file, "--draft");
  expect((await towline.ok("usage")).total).toMatchObject({
    tokens: { state: "exact", total: 0 },
    cost: { state: "exact", total: 0 },
  });
  expect((await towline.run(file, "--detach")).warnings).toEqual([
    expect.stringContaining("cannot be relied on for script"),
  ]);
  await sandbox.logged("started", 2);
  sandbox.open("go");
  const plan = await towline.settled();
  const { total, by } = await towline.ok("usage", "--plan", "p");

  expect(total).toMatchObject({
    attempts: 2,
    tokens: { state: "unknown", total: null },
    cost: { state: "unknown", total: null },
  });
  expect(total.time.agent).toBe(by.task.groups[0].time.agent + by.task.groups[1].time.agent);
  expect(total.time.wall).toBeLessThan(by.task.groups[0].time.wall + by.task.groups[1].time.wall);
  expect(plan.usage).toEqual(total);
  expect(by.task.groups).toContainEqual({ name: "p/a", ...(await towline.task("a")).usage });
  expect((await towline.exec("usage")).stdout).toMatch(/Total +2 +unknown/);
});

test("a key that would override a subscription, and running unconfined, each need consent", async ({
  sandbox,
  repo,
  towline,
}) => {
  sandbox.program("claude", `${sandbox.log("agent")}; exit 1`);
  sandbox.write("user/.claude.json", JSON.stringify({ oauthAccount: { billingType: "stripe_subscription" } }));
  const file = repo.plan({ agent: "claude", tasks: ["a"] });
  await towline.runStuck(file, "--yes");
  const withKey = towline.with({ env: { ANTHROPIC_API_KEY: "dummy-key" } });

  expect((await withKey.json("run", file)).error.message).toContain(
    "ANTHROPIC_API_KEY would pay for claude in place of your subscription",
  );
  // A retry asks nothing, and its environment must not get past the consent either.
  await withKey.ok("task", "retry", "a");
  expect(await towline.settled()).toMatchObject({
    status: "stopped",
    reason: expect.stringContaining("needs your consent"),
  });
  expect(sandbox.lines("agent")).toHaveLength(1);

  sandbox.program("codex", "exit 1");
  await towline.runStuck(repo.plan({ agent: "codex", tasks: ["a"] }, "q"), "--yes");
  const { code, error } = await towline.json(
    "run",
    repo.plan({ agent: "codex", permissions: "full", tasks: ["a"] }, "r"),
  );
  expect([code, error.message]).toEqual([2, expect.stringContaining("codex would run unconfined")]);
});
