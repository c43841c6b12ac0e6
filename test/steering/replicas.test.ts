import { existsSync } from "node:fs";
import { expect, kill, statuses, test, until } from "../support/scenario.ts";
import { picks, replicated, signs, statesOf, turnsOf } from "./replicas-support.ts";

test("replicas run side by side, a reviewer picks one, and the other is kept until archive", async ({
  sandbox,
  repo,
  towline,
}) => {
  const meets = (name: string) =>
    `${sandbox.log("began", "$PWD")}; ${sandbox.gate("go")}; ${signs(name)}; echo By ${name}.`;
  const file = replicated(repo, {
    one: meets("one"),
    two: meets("two"),
    judge: `cat > ${sandbox.path("packet")}; ${picks(2)}`,
    after: [{ id: "b", needs: ["a"], run: `cat > ${sandbox.path("next")}; cp a.txt b.txt` }],
    commitMessage: "Do {{task}}",
  });
  expect((await towline.exec("run", file, "--dry-run")).stdout).toMatch(/replicas +one, two; then judge picks/);
  await towline.ok("run", file, "--detach");
  const folders = await sandbox.logged("began", 2);
  expect(new Set(folders).size).toBe(2);
  const running = await towline.ok("plan", "show");
  expect([running.counts, statesOf(running.tasks[0])]).toEqual([{ waiting: 2 }, ["working", "working"]]);
  sandbox.open("go");
  const plan = await towline.settled();

  expect([plan.done, plan.counts]).toEqual([true, { delivered: 2 }]);
  expect(repo.branches()).toEqual(["towline/p/a", "towline/p/b"]);
  expect(repo.show("towline/p/b", "b.txt")).toBe("two");
  expect(repo.git("log", "-1", "--format=%s", "towline/p/a")).toBe("Do a");
  expect(sandbox.read("packet")).toMatch(/Replica 1.*\+one.*Replica 2.*\+two/s);
  expect(sandbox.read("next")).toContain("By two.");
  const task = await towline.task("a");
  expect(task).toMatchObject({
    agent: "two",
    choice: { replica: "p/a+2", by: "judge", reason: "It is plainer." },
    collisions: [],
    evidence: { verdict: "verified" },
    usage: { attempts: 3 },
  });
  expect(statesOf(task)).toEqual(["passed", "picked"]);
  expect((await towline.ok("usage", "--by", "task")).by.task.count).toBe(2);
  expect((await towline.ok("task", "list")).total).toBe(2);
  expect((await towline.ok("report")).findings.map(({ subject }) => subject)).toEqual(["p/a", "p/b"]);
  expect((await towline.ok("task", "diff", "a+1")).diff).toContain("+one");
  expect((await towline.exec("task", "logs", "a")).stdout).toMatch(/a\+1, attempt 1, transcript\nBy one\./);
  for (const command of [["land"], ["archive", "--abandon"], ["task", "retry"]])
    expect((await towline.json(...command, "a+1")).error.message).toContain("is a replica");

  expect((await towline.run(file)).revision).toBe(1);
  await towline.ok("land", "p");
  expect(folders.map(existsSync)).toEqual([true, true]);
  await towline.ok("archive", "p", "--landed");
  expect(folders.map(existsSync)).toEqual([false, false]);
  expect(repo.show((await towline.task("a+1")).saves[0].ref, "a.txt")).toBe("one");
});

test("a synthesis combines those that pass, and is verified and repaired as usual", async ({ repo, towline }) => {
  const combines = `for head in $(sed -n 's/^### Replica .: the commit //p'); do git show $head:a.txt; done >> a.txt`;
  const run = `if [ $TOWLINE_ATTEMPT_KIND = synthesis ]; then ${combines}; touch flaw; else rm flaw; fi`;
  const task = { replicas: ["one", "judge", "two"], synthesis: true, run, smoke: "test ! -e flaw" };
  await towline.run(replicated(repo, { judge: "exit 1", task, repairs: 1 }));

  const shown = await towline.task("a");
  expect(repo.show("towline/p/a", "a.txt")).toBe("one\ntwo");
  expect(turnsOf(shown)).toEqual(["synthesis by for-a", "repair by for-a"]);
  expect(statesOf(shown)).toEqual(["combined", "failed", "combined"]);
});

test("the only replica that passes is taken with no judge, and later work goes to its agent", async ({
  sandbox,
  repo,
  towline,
}) => {
  const two = `echo "two $TOWLINE_REPLICA" >> a.txt`;
  await towline.run(replicated(repo, { one: "touch other", two, notify: `cat >> ${sandbox.path("told")}` }));
  await towline.ok("send", "a", "More");
  await towline.settled();

  const task = await towline.task("a");
  expect(turnsOf(task)).toEqual(["work by two", "work by two"]);
  expect(task.replicas[0]).toMatchObject({ state: "failed", reason: expect.stringContaining("exited with 1") });
  expect(repo.show("towline/p/a", "a.txt")).toBe("two 2\ntwo");
  expect(sandbox.read("told")).not.toContain('"blocked"');
});

test("one agent may be named twice, and its replicas take turns in one slot", async ({ sandbox, repo, towline }) => {
  const step = (word: string) => sandbox.log("order", `${word} $TOWLINE_REPLICA`);
  const run = `${step("began")}; ${signs("$TOWLINE_REPLICA")}; ${step("ended")}`;
  const tasks = ["a", { id: "b", run: "touch b" }];
  const plan = await towline.run(repo.plan({ run, replicas: ["script", "script"], maxParallel: 1, tasks }));

  expect(sandbox.lines("order").join()).toBe("began 1,ended 1,began 2,ended 2");
  expect(plan.tasks.map(statesOf)).toEqual([["picked", "passed"], []]);
  expect((await towline.task("a")).choice.reason).toContain("no `reviewer`");
});

test("when all fail, the report has one row, whose fix tries them again", async ({ sandbox, repo, towline }) => {
  const one = `[ -e ${sandbox.path("mended")} ] && ${signs("one")}`;
  await towline.runStuck(replicated(repo, { one, two: "true", after: [{ id: "b", needs: ["a"] }] }));

  const { findings } = (await towline.json("report")).data;
  expect(findings).toMatchObject([{ kind: "blocked", subject: "p/a", dependents: ["p/b"] }]);
  expect(findings[0].evidence).toMatch(/a\+1: agent .* exited with 1\. a\+2: the agent changed nothing/);
  sandbox.write("mended", "");
  await towline.paste(findings[0].fix);
  expect(statuses(await towline.settled())).toEqual({ a: "delivered", b: "delivered" });
});

test("a judge with no valid answer picks nothing, and the user can choose", async ({ sandbox, repo, towline }) => {
  const judge = `cat > ${sandbox.path("packet")}; case $TOWLINE_ATTEMPT in 1) echo The second ;; 2) ${picks(2)}; exit 1 ;; *) ${picks(3)} ;; esac`;
  const plan = await towline.runStuck(replicated(repo, { judge }));

  expect(plan.tasks[0]).toMatchObject({ status: "blocked", reason: expect.stringContaining("none of the numbers") });
  expect(sandbox.read("packet")).toContain("The last try at this choice did not count");
  await towline.paste(plan.fix);
  await towline.settled();
  expect((await towline.task("a")).attempts).toHaveLength(8);
  await towline.ok("task", "cancel", "a+1");
  await towline.reaches("a", "delivered");
  expect(repo.show("towline/p/a", "a.txt")).toBe("two");
  expect((await towline.task("a+2")).attempts).toHaveLength(1);
});

test("a replica's question holds the choice, and is in the report", async ({ repo, towline }) => {
  const two = `if grep -q "the answer is"; then ${signs("two")}; else towline question ask $TOWLINE_TASK "Which?"; fi`;
  const plan = await towline.runStuck(replicated(repo, { two }));
  expect(statesOf(plan.tasks[0])).toEqual(["passed", "blocked"]);
  expect(plan.fix).toContain("question");

  const { findings } = (await towline.json("report")).data;
  expect(findings).toMatchObject([
    { kind: "question", subject: "p/a+2", dependents: ["p/a"], alternatives: ["towline task cancel p/a+2"] },
  ]);
  const asking = async () => (await towline.ok("task", "list", "--attention", "questions")).tasks.map(({ id }) => id);
  expect([await asking(), (await towline.ok("question", "list", "--task", "a")).total]).toEqual([["p/a"], 1]);
  await towline.paste(findings[0].fix);
  await towline.reaches("a", "delivered");
  expect(await asking()).toEqual([]);
  expect(repo.show("towline/p/a", "a.txt")).toBe("two");
});

test("replicas share their task's budget", async ({ sandbox, repo, towline }) => {
  const one = `${sandbox.gate("go")}; ${signs("one")}`;
  const plan = await towline.runStuck(
    replicated(repo, { one, task: { budget: { time: "1s" } }, maxParallel: 1, judge: picks(1) }),
  );

  expect(plan.tasks[0].reason).toMatch(/a\+1: its .*budget.*a\+2: its .*budget/);
  expect((await towline.task("a+2")).attempts).toEqual([]);
  expect(plan.fix).toMatch(/^towline task retry p\/a --budget/);
  sandbox.open("go");
  await towline.ok("task", "retry", "a", "--budget", "time=1h");
  expect(statesOf(await towline.reaches("a", "delivered"))).toEqual(["picked", "passed"]);
});

test("replicas stay on one parent when that moves, and the result is restacked", async ({ sandbox, repo, towline }) => {
  const waits = (name: string) => `${sandbox.log("began")}; ${sandbox.gate("go")}; ls > a.txt; echo ${name} >> a.txt`;
  const before = [{ id: "base", run: "touch base-$TOWLINE_ATTEMPT" }];
  await towline.ok(
    "run",
    replicated(repo, { one: waits("one"), two: waits("two"), before, task: { needs: ["base"] } }),
    "--detach",
  );
  await sandbox.logged("began", 2);
  await towline.ok("send", "base", "More");
  await until(() => repo.files("towline/p/base").includes("base-2"));
  sandbox.open("go");
  await towline.settled();

  expect(repo.files("towline/p/a")).toEqual(["README.md", "a.txt", "base-1", "base-2"]);
  expect(repo.show("towline/p/a", "a.txt")).toMatch(/base-1\ntwo$/);
  expect(sandbox.lines("began")).toHaveLength(2);
});

test("a conflict among its needs is resolved once, before the replicas begin", async ({ repo, towline }) => {
  const before = ["x", "y"].map((id) => ({ id, run: `echo ${id} > shared` }));
  const task = { needs: ["x", "y"], run: "echo both > shared; touch extra" };
  await towline.run(replicated(repo, { before, task, two: "cp shared a.txt" }));
  await towline.ok("send", "a", "More");
  await towline.settled();

  expect(turnsOf(await towline.task("a"))).toEqual([
    "resolve by for-a",
    "review by judge",
    "work by two",
    "work by two",
  ]);
  expect(repo.show("towline/p/a", "a.txt")).toBe("both");
  expect(repo.files("towline/p/a")).not.toContain("extra");
});

test("a check that the parent fails too blocks the task itself, and names the parent", async ({ repo, towline }) => {
  const plan = await towline.runStuck(
    replicated(repo, { checks: ["test -e mended"], after: [{ id: "b", needs: ["a"] }] }),
  );
  expect(plan.tasks[0].reason).toContain("the fault lies with main");

  repo.commit({ mended: "" });
  await towline.paste(plan.fix);
  expect(statuses(await towline.settled())).toEqual({ a: "delivered", b: "delivered" });
});

test("a controller that is killed at each stage loses nothing, and runs nothing twice", async ({
  sandbox,
  repo,
  towline,
}) => {
  const stage = (name: string) => `${sandbox.log(name, "$TOWLINE_REPLICA")}; ${sandbox.gate(name)}`;
  const work = `${stage("work")}; ${signs("$TOWLINE_REPLICA")}`;
  const task = { checks: [stage("check")] };
  const file = replicated(repo, { one: work, two: work, judge: `${stage("judge")}; ${picks(2)}`, task });
  await towline.ok("run", file, "--detach");
  for (const [name, count] of Object.entries({ work: 2, check: 2, judge: 1 })) {
    await sandbox.logged(name, count);
    await kill(await until(() => towline.controllerPid()));
    sandbox.open(name);
  }
  const shown = await towline.reaches("a", "delivered");

  expect(["work", "check", "judge"].map((name) => sandbox.lines(name).sort())).toEqual([
    ["1", "2"],
    ["", "1", "2"],
    [""],
  ]);
  expect([statesOf(shown), repo.show("towline/p/a", "a.txt")]).toEqual([["passed", "picked"], "2"]);
});

test.for([
  [["one"], "must name from 2 to 8 agents"],
  [["one", "tow"], 'there is no agent named "tow"'],
  [["one", "codex"], "there is no `codex` on PATH"],
])("replicas: %j is refused before anything starts", async ([replicas, message], { repo, towline }) => {
  const { code, error } = await towline.json("run", replicated(repo, { task: { replicas } }));
  expect([code > 0, error.message]).toEqual([true, expect.stringContaining(message)]);
  expect((await towline.ok("task", "list")).total).toBe(0);
});
