import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { expect, kindsOf, statuses, test, until } from "../support/scenario.ts";

const nodeTests = (...names: string[]) =>
  `const { test } = require("node:test"), assert = require("node:assert");\n${names.map((name) => `test("${name}", () => assert.equal(require("./sum.js")(1, 2), 3));\n`).join("")}`;

test("evidence names the head, the parent, the contract and the diff, and an edit voids it", async ({
  sandbox,
  repo,
  towline,
}) => {
  const task = { id: "a", acceptance: ["It has a file"], run: "printf 'a\\0b' > binary; echo é > text" };
  await towline.run(repo.plan({ checks: ["true"], tasks: [task] }));
  const { evidence } = await towline.task("a");
  const flags = ["--no-ext-diff", "--no-textconv", "--no-color", "--binary"];
  const diff = execFileSync("git", ["diff", ...flags, "main", "towline/p/a"], { cwd: repo.root, env: sandbox.env });
  const diffHash = createHash("sha256").update(diff).digest("hex");

  expect(evidence).toMatchObject({ head: repo.head("towline/p/a"), parent: repo.head(), diffHash, guards: [] });
  const { stdout } = await towline.exec("task", "show", "a");
  for (const text of [evidence.head, evidence.parent, evidence.contractHash, diffHash]) expect(stdout).toContain(text);
  expect(stdout).toMatch(/not reviewed +It has a file/);

  repo.plan({ checks: ["true"], tasks: [{ ...task, checks: ["test -f text"] }] });
  await towline.ok("task", "retry", "a", "--edit");
  await towline.settled();
  expect((await towline.task("a")).evidence.contractHash).not.toBe(evidence.contractHash);
});

test("a guard's finding goes back as a repair, and one that stands waits for the user, once", async ({
  sandbox,
  repo,
  towline,
}) => {
  const strays = "mkdir -p src; touch src/$TOWLINE_TASK stray-$TOWLINE_TASK";
  const tasks = [
    "first",
    {
      id: "mends",
      scope: ["src/**"],
      run: `cat > ${sandbox.path("packet")}; ${strays}; [ $TOWLINE_ATTEMPT = 1 ] || rm stray-mends`,
    },
    { id: "insists", needs: ["first"], scope: ["src/**"], run: strays },
  ];
  const plan = await towline.runStuck(repo.plan({ checks: ["true"], repairs: 1, tasks }));

  expect(statuses(plan)).toEqual({ first: "delivered", mends: "delivered", insists: "blocked" });
  expect(repo.files("towline/p/mends")).toEqual(["README.md", "src/mends"]);
  expect(sandbox.read("packet")).toMatch(/guards stop this commit.*stray-mends: added outside the scope/s);
  expect(plan).toMatchObject({ fix: "towline task accept p/insists" });
  await towline.paste(plan.fix);

  await towline.ok("land", "first", "--squash");
  await towline.settled();
  const restacked = await towline.task("insists");
  expect(restacked).toMatchObject({ status: "delivered", parent: repo.head() });
  expect(kindsOf(restacked)).toEqual(["work", "repair"]);
});

test("a secret that a repair takes out does not reach the user's repository", async ({ repo, towline }) => {
  const key = ["ghp", "Zq3kV9xLm2Rt7YbN4cWd8HsJ6fGa1PeUo5Ki"].join("_");
  const run = `touch a; if [ $TOWLINE_ATTEMPT = 1 ]; then echo 'token = "${key}"' > config; else rm config; fi`;
  await towline.run(repo.plan({ run, tasks: ["a"] }));

  expect(kindsOf(await towline.task("a"))).toEqual(["work", "repair"]);
  expect(repo.git("log", "--patch", "--all")).not.toContain(key);
});

test("fewer tests than on the parent stop a change that touches no test, and more do not", async ({
  repo,
  towline,
}) => {
  const generated = `for (const n of require("./cases.js")) require("node:test").test("case " + n, () => {});\n`;
  repo.commit({
    "sum.js": "module.exports = (a, b) => a + b;\n",
    "cases.js": "module.exports = [1, 2];\n",
    "a.test.js": nodeTests("adds") + generated,
  });
  const tasks = [
    { id: "fewer", run: "echo 'module.exports = [1];' > cases.js" },
    { id: "more", run: "echo 'module.exports = [1, 2, 3];' > cases.js" },
  ];
  const plan = await towline.runStuck(repo.plan({ checks: ["node --test"], repairs: 0, tasks }));

  expect(statuses(plan)).toEqual({ fewer: "blocked", more: "delivered" });
  expect((await towline.task("fewer")).evidence).toMatchObject({
    jobs: [{ problem: null, tests: 2, onParent: { tests: 3 } }],
    guards: [{ kind: "tests-fewer" }],
  });
});

test("a check that passes the second time is recorded as flaky, and costs no repair", async ({
  sandbox,
  repo,
  towline,
}) => {
  const mark = sandbox.path("ran");
  const { stdout } = await towline.exec(
    "run",
    repo.plan({ checks: [`test -f ${mark} || { touch ${mark}; exit 1; }`], tasks: ["a"] }),
  );
  const task = await towline.task("a");

  expect(task).toMatchObject({
    verdict: "verified",
    evidence: { jobs: [{ problem: null, flaky: expect.any(String) }] },
  });
  expect(kindsOf(task)).toEqual(["work"]);
  expect(stdout).toContain("is flaky");
});

test("a failure that the parent has too is not repaired, and the reason says whose it is", async ({
  repo,
  towline,
}) => {
  repo.commit({
    "old.broken": "",
    "check.sh": 'for f in *.broken; do [ -e "$f" ] && echo "error: $f took $$ ms" && bad=1; done; [ -z "$bad" ]\n',
  });
  const adds = { id: "adds", run: "touch new.broken" };
  const plan = await towline.runStuck(
    repo.plan({ checks: ["sh check.sh"], repairs: 1, tasks: ["a", adds, { id: "b", needs: ["adds"] }] }),
  );

  expect(plan.tasks[0].reason).toMatch(/fails the same way on its parent, so the fault lies with main/);
  expect(kindsOf(await towline.task("a"))).toEqual(["work"]);
  expect(kindsOf(await towline.task("adds"))).toEqual(["work", "repair"]);

  await towline.ok("task", "accept", "adds");
  expect((await towline.reaches("b", "blocked")).reason).toContain("the fault lies with adds");

  repo.git("rm", "old.broken");
  repo.git("commit", "--message", "Mend main");
  await towline.paste(plan.tasks[0].fix);
  expect(kindsOf(await towline.reaches("a", "delivered"))).toEqual(["work"]);
});

test("a retry has a task take on a failure that its parent still has", async ({ repo, towline }) => {
  repo.commit({ broken: "" });
  const run = "touch a; [ $TOWLINE_ATTEMPT_KIND = work ] || rm broken";
  const { fix } = await towline.runStuck(repo.plan({ run, checks: ["test ! -f broken"], tasks: ["a"] }));
  await towline.paste(fix);

  expect(kindsOf(await towline.reaches("a", "delivered"))).toEqual(["work", "repair"]);
});

test("a passed result is reused for the same tree, command and environment, and for no other", async ({
  sandbox,
  repo,
  towline,
}) => {
  const tasks = ["a", "b", { id: "other-env", env: { MODE: "x" } }];
  const file = repo.plan({ run: "touch same", checks: [sandbox.log("ran", "$MODE")], maxParallel: 1, tasks });
  await towline.run(file);
  expect(sandbox.lines("ran")).toEqual(["", "x"]);
  expect((await towline.task("b")).evidence.jobs).toMatchObject([{ reused: true }]);

  await towline.with({ env: { MODE: "new" } }).ok("land", "a");
  expect(sandbox.lines("ran").slice(0, 3)).toEqual(["", "x", "new"]);
});

test("a script that reads the task's name is run for each task, whatever the tree", async ({ repo, towline }) => {
  repo.commit({ "check.sh": '[ "$TOWLINE_TASK" != b ] || [ ! -f same ]\n' });
  const plan = await towline.runStuck(
    repo.plan({ run: "touch same", checks: ["sh check.sh"], maxParallel: 1, repairs: 0, tasks: ["a", "b"] }),
  );

  expect(statuses(plan)).toEqual({ a: "delivered", b: "blocked" });
});

test("maxChecks caps the checks that run at once, and not the agents", async ({ sandbox, repo, towline }) => {
  const check = `${sandbox.log("checks", "start")}; ${sandbox.gate("go")}; ${sandbox.log("checks", "end")}`;
  await towline.ok("run", repo.plan({ checks: [check], maxChecks: 1, tasks: ["a", "b", "c"] }), "--detach");
  await until(async () => (await towline.ok("plan", "show")).counts.verifying === 3, 100);
  sandbox.open("go");
  await towline.settled();

  expect(sandbox.lines("checks").join()).toBe(Array(4).fill("start,end").join());
});

test("a check that mends files as it fails is no flake, and a setup that fails once is", async ({
  sandbox,
  repo,
  towline,
}) => {
  const mark = sandbox.path("set-up");
  const setup = `[ ! -f a.txt ] || [ -f ${mark} ] || { touch ${mark}; exit 1; }`;
  const checks = ["grep -q tidy a.txt || { echo tidy > a.txt; exit 1; }"];
  await towline.runStuck(repo.plan({ setup, repairs: 0, tasks: [{ id: "a", checks }] }));

  expect((await towline.task("a")).evidence.jobs).toMatchObject([
    { kind: "setup", problem: null, flaky: expect.any(String) },
    { kind: "check", problem: "exited with 1" },
  ]);
});

test("no finding is accepted unseen, and a secret that was accepted excuses no other", async ({ repo, towline }) => {
  const leaks = `echo "token = 'gh""p_Zq3kV9xLm2Rt7YbN4cWd8HsJ6fGa1PeUo5K$TOWLINE_ATTEMPT'" > $TOWLINE_TASK`;
  const tasks = [
    { id: "crashes", run: `${leaks}; exit 1` },
    { id: "fails", run: leaks, checks: ["false"] },
  ];
  const plan = await towline.runStuck(repo.plan({ repairs: 0, tasks }));
  expect(plan.tasks[1].reason).toContain("exited with 1, and a guard (secret) stops it");

  const { error } = await towline.json("task", "accept", "crashes");
  expect(error.message).toContain("a guard (secret) stops it");
  await towline.paste(error.fix);

  await towline.ok("task", "accept", "fails");
  await towline.ok("send", "fails", "Again");
  expect((await towline.reaches("fails", "blocked")).reason).toContain("a guard (secret)");
});
