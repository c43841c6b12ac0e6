import { DIAMOND, expect, Repo, statuses, test, WRITES_OWN_FILE } from "../support/scenario.ts";

const logsStart = (sandbox) => `${sandbox.log("started")}; ${WRITES_OWN_FILE}`;
const waitsAtGate = (sandbox) => `${sandbox.log("started")}; ${sandbox.gate("$TOWLINE_TASK")}; ${WRITES_OWN_FILE}`;

test("a task starts once its own needs are delivered, while an unrelated one is still running", async ({
  sandbox,
  repo,
  towline,
}) => {
  const tasks = [{ id: "slow", run: waitsAtGate(sandbox) }, "a", { id: "b", needs: ["a"] }];
  await towline.run(repo.plan({ tasks }), "--detach");

  await towline.reaches("b", "delivered");
  expect((await towline.task("slow")).status).toBe("working");
});

test("the longest remaining path goes first, unless a priority says otherwise", async ({ sandbox, repo, towline }) => {
  const tasks = [
    "short",
    "long",
    { id: "mid", needs: ["long"] },
    { id: "end", needs: ["mid"] },
    { id: "urgent", priority: 1 },
  ];
  await towline.run(repo.plan({ maxParallel: 1, run: logsStart(sandbox), tasks }));

  expect(sandbox.lines("started").slice(0, 2)).toEqual(["urgent", "long"]);
});

test("three tasks run at once by default, and a freed slot is filled", async ({ sandbox, repo, towline }) => {
  await towline.run(repo.plan({ run: waitsAtGate(sandbox), tasks: ["a", "b", "c", "d", "e"] }), "--detach");
  await sandbox.logged("started", 3);
  expect((await towline.ok("plan", "show")).counts).toEqual({ working: 3, ready: 2 });

  sandbox.open("b");
  await towline.reaches("b", "delivered");
  expect(statuses(await towline.ok("plan", "show"))).toMatchObject({ d: "working", e: "ready" });
});

test("under the home's cap, a freed slot goes to the plan that has fewer", async ({ sandbox, repo, towline }) => {
  sandbox.write("home/towline.yaml", "maxParallel: 2\n");
  const run = waitsAtGate(sandbox);
  await towline.run(repo.plan({ maxParallel: 5, run, tasks: ["a", "b", "c"] }), "--detach");
  await sandbox.logged("started", 2);
  await towline.run(repo.plan({ run, tasks: ["x", "y"] }, "q"), "--detach");
  expect(await towline.task("x")).toMatchObject({ status: "ready", reason: "waits for a slot" });

  sandbox.open("a");
  expect((await sandbox.logged("started", 3))[2]).toBe("x");
  expect((await towline.task("c")).status).toBe("ready");
  sandbox.open("b", "c", "x", "y");
  expect([(await towline.settled("p")).done, (await towline.settled("q")).done]).toEqual([true, true]);
});

test("a held task is no success, and starts when it is released", async ({ repo, towline }) => {
  const file = repo.plan({ tasks: ["a", "b"] });
  await towline.run(file, "--draft");
  await towline.ok("task", "hold", "b");
  const plan = await towline.runStuck(file);

  expect(plan.tasks[1]).toMatchObject({ status: "ready", reason: "it is held", fix: "towline task release p/b" });
  await towline.paste(plan.fix);
  expect((await towline.settled()).done).toBe(true);
});

test("a blocked task stops its descendants and nothing else", async ({ repo, towline }) => {
  const tasks = [{ id: "a", run: "exit 3" }, { id: "b", needs: ["a"] }, { id: "c", needs: ["b"] }, "d"];
  const plan = await towline.runStuck(repo.plan({ repairs: 0, tasks }));

  expect(statuses(plan)).toEqual({ a: "blocked", b: "waiting", c: "waiting", d: "delivered" });
  expect(plan.tasks[1].reason).toBe("waits for a, which is blocked");
  expect(repo.branches()).toEqual(["towline/p/d"]);
});

test("a chain has no merge, and shows its added ordering apart from needs", async ({ repo, towline }) => {
  const file = repo.plan({ layout: "chain", tasks: [...DIAMOND, { id: "e", needs: ["a"] }] });
  const { tasks } = await towline.run(file, "--dry-run");
  await towline.run(file);

  expect(tasks.filter(({ order }) => order.length > 0)).toMatchObject([
    { id: "p/c", needs: [{ task: "p/a" }], order: ["p/b"], parents: ["p/b"] },
  ]);
  expect(repo.git("log", "--format=%s", "main..towline/p/d").split("\n")).toEqual(["Do d", "Do c", "Do b", "Do a"]);
  expect(repo.files("towline/p/e")).toEqual(["README.md", "a.txt", "e.txt"]);
});

test("under `wait`, a task with several needs starts once they are in the base", async ({ repo, towline }) => {
  const file = repo.plan({ layout: "wait", tasks: ["a", "b", { id: "c", needs: ["a", "b"] }] });
  const plan = await towline.runStuck(file);
  expect(plan.tasks[2]).toMatchObject({
    status: "waiting",
    reason: expect.stringContaining("waits until main holds a and b"),
  });

  repo.git("merge", "towline/p/a");
  await towline.runStuck(file);
  repo.git("merge", "--squash", "towline/p/b");
  repo.git("commit", "--message", "Squash b");
  await towline.paste(plan.fix);

  expect((await towline.settled()).done).toBe(true);
  expect(repo.git("rev-parse", "towline/p/c^")).toBe(repo.git("rev-parse", "main"));
});

test("a need in another project only orders the work", async ({ sandbox, repo, towline }) => {
  const other = Repo.create(sandbox, "other", "trunk");
  await towline.run(
    repo.plan({ run: logsStart(sandbox), tasks: [{ id: "b", needs: ["a"], project: other.root }, "a"] }),
  );

  expect(sandbox.lines("started")).toEqual(["a", "b"]);
  expect(other.files("towline/p/b")).toEqual(["README.md", "b.txt"]);
  expect([repo.branches(), other.branches()]).toEqual([["towline/p/a"], ["towline/p/b"]]);
});
