import { existsSync, readdirSync } from "node:fs";
import { expect, kindsOf, statuses, test } from "../../support/scenario.ts";

test("tasks that pass alone and fail together are named, and the fix mends them", async ({ repo, towline }) => {
  const run = "touch $TOWLINE_TASK; [ $TOWLINE_ATTEMPT_KIND = work ] || touch peace";
  const checks = ["[ ! -f b ] || [ ! -f d ] || [ -f peace ]"];
  const plan = await towline.runStuck(repo.plan({ run, checks, tasks: ["a", "b", "c", "d", "e"] }));

  expect(plan).toMatchObject({ done: false, counts: { delivered: 5 }, fix: "towline task retry p/d" });
  expect(plan.reason).toMatch(/^b and d pass alone and fail together: check/);
  expect(await towline.json("land", "p")).toMatchObject({ code: 1, error: { fix: plan.fix } });
  expect(repo.files("main")).toEqual(["README.md"]);

  await towline.paste(plan.fix);
  expect(await towline.settled()).toMatchObject({ done: true, bases: [{ combined: { state: "passed" } }] });
  expect(kindsOf(await towline.task("d"))).toEqual(["work", "repair"]);
});

test("siblings that conflict are named, and the fix resolves that", async ({ repo, towline }) => {
  const run = "echo $TOWLINE_TASK $TOWLINE_ATTEMPT_KIND > same";
  const file = repo.plan({ tasks: [{ id: "a", run }, "apart", { id: "b", run }] });
  const plan = await towline.runStuck(file);
  expect(plan.reason).toBe("a and b conflict in same");
  expect((await towline.json("plan", "diff")).error.message).toContain(plan.reason);

  await towline.paste(plan.fix);
  await towline.run(file);
  await towline.ok("land", "p");
  expect(repo.show("main", "same")).toBe("b resolve");
});

test("a task's own check may be outdone by a task that needs it, and not by a sibling", async ({ repo, towline }) => {
  const first = { id: "a", checks: ["test ! -f b.txt"] };
  const { stdout, code } = await towline.exec("run", repo.plan({ tasks: [first, { id: "b", needs: ["a"] }] }));
  expect([code, stdout]).toEqual([0, expect.stringContaining("once b is built on it, and is left out")]);

  const plan = await towline.runStuck(repo.plan({ tasks: [first, "c", "b"] }, "q"));
  expect(plan.reason).toMatch(/^a and b pass alone/);
  // Being built on it for a repair that mends nothing is no need.
  await towline.paste(plan.fix);
  expect(await towline.settled("q")).toMatchObject({ done: false, reason: plan.reason, fix: plan.fix });
  await towline.paste(plan.fix);
});

test("final checks run once, on everything combined, and one that fails keeps the plan from being done", async ({
  sandbox,
  repo,
  towline,
}) => {
  const finalChecks = [`${sandbox.log("final", "$(echo *.txt)")}; test -f ${sandbox.path("ready")}`];
  const file = repo.plan({ finalChecks, tasks: ["a", "b"] });
  const plan = await towline.runStuck(file);
  expect(statuses(plan)).toEqual({ a: "delivered", b: "delivered" });
  expect(sandbox.lines("final")).toEqual(["a.txt b.txt"]);

  sandbox.write("ready", "");
  await towline.paste(plan.fix);
  await towline.run(file);
  await towline.ok("land", "p");
  expect(sandbox.lines("final")).toHaveLength(2);
});

test("plan diff and plan open show what is delivered, combined, and what is changed there is saved", async ({
  sandbox,
  repo,
  towline,
}) => {
  const tasks = ["a", "b", { id: "slow", run: `${sandbox.gate("go")}; touch slow` }];
  await towline.ok("run", repo.plan({ setup: "touch installed", tasks }), "--detach");
  await Promise.all(["a", "b"].map((id) => towline.reaches(id, "delivered")));
  expect((await towline.ok("plan", "diff", "--stat")).diff).toMatch(/a\.txt.*b\.txt.*2 files changed/s);
  const { worktree } = await towline.ok("plan", "open");
  expect(readdirSync(worktree).sort()).toEqual([".git", "README.md", "a.txt", "b.txt", "installed"]);
  sandbox.write(`${worktree}/idea`, "mine");

  sandbox.open("go");
  await towline.settled();
  const shell = sandbox.program("shell", "ls");
  expect((await towline.with({ env: { SHELL: shell } }).exec("plan", "open", "--shell")).stdout).toContain("slow\n");
  await towline.settled();
  expect(existsSync(worktree)).toBe(false);
  expect(repo.show(repo.git("for-each-ref", "--format=%(refname)", "refs/towline/saved-combined"), "idea")).toBe(
    "mine",
  );
  expect(repo.files("refs/towline/combined/p")).toEqual(["README.md", "a.txt", "b.txt", "slow"]);
});

test("accepting a task waives only the check that it failed, and says so", async ({ repo, towline }) => {
  const tasks = ["a", "b", { id: "idle", run: "true" }, { id: "failing", checks: ["false"] }];
  await towline.runStuck(repo.plan({ checks: ["[ ! -f a.txt ] || [ ! -f b.txt ]"], repairs: 0, tasks }));
  for (const id of ["idle", "failing"]) await towline.ok("task", "accept", id);
  expect((await towline.settled()).reason).toMatch(/^a and b pass alone/);

  await towline.ok("task", "cancel", "b");
  expect((await towline.exec("plan", "show", "--watch")).stdout).toMatch(/is done.*\n`false` was left out/);
});

test("the checks of a combination stop when a task leaves it", async ({ sandbox, repo, towline }) => {
  const finalChecks = [`[ -f 2 ] || { ${sandbox.log("final")}; ${sandbox.gate("never")}; }`];
  await towline.ok(
    "run",
    repo.plan({ run: "touch $TOWLINE_ATTEMPT", checks: ["true"], finalChecks, maxChecks: 1, tasks: ["a"] }),
    "--detach",
  );
  await sandbox.logged("final");
  await towline.ok("send", "a", "More");

  expect((await towline.settled()).done).toBe(true);
});
