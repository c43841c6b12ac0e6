import { expect, Repo, statuses, test, WRITES_OWN_FILE } from "../support/scenario.ts";

const logsStart = (sandbox) => `${sandbox.log("started")}; ${WRITES_OWN_FILE}`;
const APPENDS_GOAL = "grep ^Goal >> goals";

test("running a plan again resumes it, however its tasks are reordered", async ({ sandbox, repo, towline }) => {
  const tasks = ["a", "b", { id: "c", needs: ["a", "b"] }];
  const first = await towline.run(repo.plan({ run: logsStart(sandbox), tasks }));
  const again = await towline.run(
    repo.plan({ run: logsStart(sandbox), tasks: [{ id: "c", needs: ["b", "a"] }, "b", "a"] }),
  );

  expect(again.revision).toBe(1);
  expect(again.tasks.toReversed()).toEqual(first.tasks);
  expect(sandbox.lines("started")).toHaveLength(3);
});

test("several runs at once share one plan, and no task runs twice", async ({ sandbox, repo, towline }) => {
  const file = repo.plan({ run: logsStart(sandbox), tasks: ["a", "b", { id: "c", needs: ["a"] }] });
  const runs = await Promise.all([towline.run(file), towline.run(file), towline.run(file)]);

  expect(runs.map(({ id, revision, done }) => [id, revision, done])).toEqual(Array(3).fill(["p", 1, true]));
  expect(sandbox.lines("started").sort()).toEqual(["a", "b", "c"]);
});

test("edits to unstarted tasks become a revision, and a removal says what it does", async ({ repo, towline }) => {
  await towline.run(repo.plan({ tasks: ["a", "b", { id: "c", needs: ["b"] }] }), "--draft");
  const { code, stdout } = await towline.exec(
    "run",
    repo.plan({ tasks: [{ id: "a", title: "New" }, { id: "c", needs: ["a"] }, "d"] }),
  );

  expect(code).toBe(0);
  expect(stdout).toContain("This is revision 2 of p. Added d. Changed a and c.\nRemoved b. c will go on without it.");
  expect(repo.git("log", "--format=%s", "main..towline/p/c")).toBe("Do c\nNew");
  expect(repo.branches()).toEqual(["towline/p/a", "towline/p/c", "towline/p/d"]);
});

test("an edit to a started task is refused with the difference, and --edit goes on from its work", async ({
  repo,
  towline,
}) => {
  await towline.run(repo.plan({ run: APPENDS_GOAL, tasks: [{ id: "a", goal: "Goal one" }] }));
  const edited = repo.plan({ run: APPENDS_GOAL, tasks: [{ id: "a", goal: "Goal two" }, "b"] });
  const { code, error } = await towline.json("run", edited);

  expect({ code, fix: error.fix }).toEqual({ code: 2, fix: "towline task retry p/a --edit" });
  expect(error.message).toMatch(/- goal: Goal one\n +\+ goal: Goal two.*--fresh/s);
  expect(statuses(await towline.ok("plan", "show"))).toEqual({ a: "delivered" });
  await towline.paste(error.fix);
  await towline.reaches("a", "delivered");
  expect(repo.git("show", "towline/p/a:goals")).toBe("Goal one\nGoal two");
});

test("--edit --fresh starts over from the parent, and keeps the old work", async ({ repo, towline }) => {
  await towline.run(repo.plan({ run: APPENDS_GOAL, tasks: [{ id: "a", goal: "Goal one" }] }));
  repo.plan({ run: APPENDS_GOAL, tasks: [{ id: "a", goal: "Goal two" }] });
  await towline.ok("task", "retry", "a", "--edit", "--fresh");
  await towline.settled();

  expect(repo.git("show", "towline/p/a:goals")).toBe("Goal two");
  expect(repo.git("show", `${(await towline.task("a")).saves[0].ref}:goals`)).toBe("Goal one");
});

test("a started task whose needs change must start over", async ({ repo, towline }) => {
  await towline.run(repo.plan({ tasks: ["a", "b"] }));
  const { error } = await towline.json("run", repo.plan({ tasks: ["a", { id: "b", needs: ["a"] }] }));

  expect(await towline.json("task", "retry", "b", "--edit")).toMatchObject({ code: 2, error: { fix: error.fix } });
  await towline.paste(error.fix);
  await towline.settled();
  expect(repo.files("towline/p/b")).toEqual(["README.md", "a.txt", "b.txt"]);
});

test("an edit interrupts a running task, whose old result changes nothing", async ({ sandbox, repo, towline }) => {
  const run = `${APPENDS_GOAL}; ${sandbox.log("started")}; [ $TOWLINE_ATTEMPT = 2 ] || ${sandbox.gate("never")}`;
  await towline.run(repo.plan({ run, tasks: [{ id: "a", goal: "Goal one" }] }), "--detach");
  await sandbox.logged("started");
  repo.plan({ run, tasks: [{ id: "a", goal: "Goal two" }] });
  await towline.ok("task", "retry", "a", "--edit");

  expect((await towline.reaches("a", "delivered")).attempts).toMatchObject([
    { outcome: "interrupted" },
    { outcome: "finished" },
  ]);
  expect(repo.git("show", "towline/p/a:goals")).toBe("Goal one\nGoal two");
});

test("a mended check voids the old evidence, and is run with no new attempt", async ({ repo, towline }) => {
  await towline.runStuck(repo.plan({ repairs: 0, checks: ["test -f typo.txt"], tasks: ["a"] }));
  repo.plan({ repairs: 0, checks: ["test -f a.txt"], tasks: ["a"] });
  await towline.ok("task", "retry", "a", "--edit");

  expect(await towline.reaches("a", "delivered")).toMatchObject({
    attempts: [{ kind: "work" }],
    evidence: { verdict: "verified", jobs: [{ command: "test -f a.txt" }] },
  });
});

test("a started task can leave the plan only once it is cancelled", async ({ repo, towline }) => {
  await towline.runStuck(
    repo.plan({
      repairs: 0,
      tasks: [
        { id: "a", run: "false" },
        { id: "b", needs: ["a"] },
      ],
    }),
  );
  const without = repo.plan({ tasks: ["b"] });
  const { code, error } = await towline.json("run", without);

  expect(code).toBe(2);
  expect(error.message).toContain("b came after it");
  await towline.paste(error.fix);
  expect(statuses(await towline.run(without))).toEqual({ a: "cancelled", b: "delivered" });
});

test("two projects may each have a plan.yaml, and an id that is written out is never shared", async ({
  sandbox,
  repo,
  towline,
}) => {
  const elsewhere = towline.with({ cwd: Repo.create(sandbox, "other").root });
  const file = repo.plan({ tasks: ["a"] }, "plan");
  expect([(await towline.run(file, "--draft")).id, (await elsewhere.run(file, "--draft")).id]).toEqual([
    "plan",
    "plan-other",
  ]);
  expect((await elsewhere.task("a")).id).toBe("plan-other/a");

  const named = repo.plan({ id: "named", tasks: ["b"] });
  await towline.run(named, "--draft");
  const { code, error } = await elsewhere.json("run", named);
  expect([code, error.code]).toEqual([2, "plan_id_taken"]);
  await elsewhere.paste(error.fix);
});

test("settings are never read from a task's branch", async ({ sandbox, repo, towline }) => {
  repo.commit({ "towline.yaml": "checks: ['true']\n" });
  await towline.run(
    repo.plan({ run: `echo 'checks: [touch ${sandbox.path("planted")}]' > towline.yaml`, tasks: ["a"] }),
  );
  repo.git("switch", "towline/p/a");

  expect((await towline.run(repo.plan({ tasks: ["b"] }, "q"), "--dry-run")).tasks[0].checks).toEqual(["true"]);
});

test("another file of the same name, with other tasks, does not replace a plan", async ({ repo, towline }) => {
  await towline.run(repo.plan({ tasks: ["a"] }, "x/todo"), "--draft");
  const { code, error } = await towline.json("run", repo.plan({ tasks: ["b"] }, "y/todo"));

  expect([code, error.code]).toEqual([2, "plan_id_taken"]);
  await towline.paste(error.fix);
  expect(statuses(await towline.ok("plan", "show", "todo"))).toEqual({ a: "ready" });
});

test("--dry-run warns of an edit that a run would refuse", async ({ repo, towline }) => {
  await towline.run(repo.plan({ tasks: ["a"] }));
  const { warnings } = await towline.run(repo.plan({ tasks: [{ id: "a", title: "New" }] }), "--dry-run");

  expect(warnings).toEqual([expect.stringContaining("task retry p/a --edit")]);
});
