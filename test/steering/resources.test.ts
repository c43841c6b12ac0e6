import { readFileSync } from "node:fs";
import type { Sandbox } from "../support/sandbox.ts";
import { expect, isRunning, kill, Repo, statuses, test, until, WRITES_OWN_FILE } from "../support/scenario.ts";
import type { Towline } from "../support/towline.ts";

/** Logs `name` to the signal `order`, and to `overlaps` if the last process to do so is still alive. */
const uses = (sandbox: Sandbox, name: string) =>
  `last=$(cat ${sandbox.path("last")} 2>/dev/null); echo $$ > ${sandbox.path("last")}
  if [ -n "$last" ] && kill -0 $last 2>/dev/null && ! grep -qs zombie /proc/$last/status; then ${sandbox.log("overlaps", name)}; fi
  ${sandbox.log("order", name)}`;
const works = (sandbox: Sandbox, before = "true") =>
  `${uses(sandbox, "$TOWLINE_PLAN/$TOWLINE_TASK")}; ${before}; ${WRITES_OWN_FILE}`;
const withReset = (sandbox: Sandbox, after = "true") => ({ db: { reset: `${uses(sandbox, "reset")}; ${after}` } });
const waitsFor = (towline: Towline, id: string, words: string) =>
  until(async () => (await towline.task(id)).reason?.includes(words), 100);

function expectOrder(sandbox: Sandbox, ...order: string[]) {
  expect([sandbox.lines("order"), sandbox.lines("overlaps")]).toEqual([order, []]);
}

test("tasks take turns with a reset between, and one that waits holds no slot", async ({ sandbox, repo, towline }) => {
  const run = works(sandbox, sandbox.gate("go"));
  const tasks = [...["a", "b", "c"].map((id) => ({ id, run, resource: "db" })), "other"];
  const resources = withReset(sandbox, sandbox.gate("clean"));
  await towline.run(repo.plan({ maxParallel: 2, resources, tasks }), "--detach");
  await towline.reaches("other", "delivered");
  expect(await towline.task("b")).toMatchObject({ reason: "waits for the resource db, which p/a holds", fix: null });
  expect((await towline.exec("plan", "show", "p")).stdout).toContain("db, which p/a holds");
  sandbox.open("go");
  await waitsFor(towline, "b", "being reset after p/a");
  sandbox.open("clean");

  expect(await towline.settled()).toMatchObject({ done: true });
  expectOrder(sandbox, "p/a", "reset", "p/b", "reset", "p/c", "reset");
});

test("plans of two projects exclude each other, with no declaration", async ({ sandbox, repo, towline }) => {
  const plan = { resource: "DB", run: works(sandbox, sandbox.gate("go")), tasks: ["a"] };
  const other = Repo.create(sandbox, "other");
  await towline.run(repo.plan(plan), "--detach");
  await sandbox.logged("order");
  const run = towline.with({ cwd: other.root }).run(other.plan({ ...plan, resource: "db" }, "q"));
  await towline.reaches("q/a", "ready");
  await waitsFor(towline, "q/a", "db, which p/a holds");
  sandbox.open("go");
  await run;
  expectOrder(sandbox, "p/a", "q/a");
});

test("only the verification that runs a check takes its resource, as do the combined checks", async ({
  sandbox,
  repo,
  towline,
}) => {
  sandbox.write("home/towline.yaml", JSON.stringify({ resources: withReset(sandbox) }));
  // Both agents must be at work at once.
  const run = `${sandbox.log("agents")}; ${sandbox.gate("go")}; ${WRITES_OWN_FILE}`;
  const check = `${uses(sandbox, "check")}; sleep 0.2`;
  const plan = repo.plan({
    run,
    checks: [{ run: check, resource: "db" }],
    finalChecks: [{ command: uses(sandbox, "final"), resource: "db" }],
    tasks: ["a", "b"],
  });
  expect((await towline.run(plan, "--dry-run")).tasks[0]).toMatchObject({
    checks: [check],
    resets: [{ resource: "db" }],
  });
  const done = towline.run(plan);
  await sandbox.logged("agents", 2);
  sandbox.open("go");
  await done;
  expectOrder(sandbox, "check", "reset", "check", "reset", "check", "final", "reset");
});

test("a baseline and a landing wait for the resource of their checks", async ({ sandbox, repo, towline }) => {
  const resources = withReset(sandbox);
  const holds = async (name: string) => {
    const before = sandbox.lines("order").length;
    const run = works(sandbox, sandbox.gate(name));
    await towline.run(repo.plan({ resources, resource: "db", run, tasks: ["a"] }, name), "--detach");
    await sandbox.logged("order", before + 1);
  };
  const planWaits = (words: string) =>
    until(async () => (await towline.json("plan", "show", "p")).data?.reason?.includes(words), 100);
  const checks = [{ command: uses(sandbox, "check"), resource: "db" }];
  await holds("q");
  // Only a plan with a model agent has a baseline. Its task is held, so that the agent never starts.
  const agents = { model: { kind: "acp", command: "true" } };
  const tasks = ["a", { id: "spare", agent: "model" }];
  await towline.run(repo.plan({ resources, checks, agents, review: false, tasks }), "--draft", "--yes");
  await towline.ok("task", "hold", "p/spare");
  await towline.ok("plan", "start", "p", "--yes");
  await planWaits("the baseline of p waits for the resource db, which q/a holds");
  sandbox.open("q");
  await towline.settled();
  await towline.ok("task", "cancel", "p/spare");
  await towline.settled();
  expectOrder(sandbox, "q/a", "reset", "check", "reset", "check", "reset");

  await holds("r");
  repo.commit({ "moved.txt": "The base has moved\n" });
  const landing = towline.ok("land", "p");
  await planWaits("the combination of p waits for the resource db, which r/a holds");
  sandbox.open("r");
  await landing;
  await towline.settled();
  expect([sandbox.lines("order").slice(6, 10), sandbox.lines("overlaps")]).toEqual([
    ["r/a", "reset", "check", "reset"],
    [],
  ]);
});

test("several resources are taken at once, and nobody passes the task that waits for them", async ({
  sandbox,
  repo,
  towline,
}) => {
  const run = `${sandbox.log("order")}; ${sandbox.gate("go")}; ${WRITES_OWN_FILE}`;
  const tasks = [
    { id: "a", resource: "db" },
    { id: "both", resource: ["db", "phone"] },
    { id: "c", resource: "phone" },
  ];
  await towline.run(repo.plan({ run, tasks }), "--detach");
  await waitsFor(towline, "c", "waits in line for the resource phone");
  sandbox.open("go");
  await towline.settled();
  expectOrder(sandbox, "a", "both", "c");
});

test("replicas are separate users", async ({ sandbox, repo, towline }) => {
  const run = `${uses(sandbox, "$TOWLINE_REPLICA")}; ${WRITES_OWN_FILE}`;
  const tasks = [{ id: "a", replicas: ["script", "script"] }];
  await towline.run(repo.plan({ resource: "db", resources: withReset(sandbox), run, tasks }));
  expectOrder(sandbox, "1", "reset", "2", "reset");
});

for (const stage of ["attempt", "check", "reset"])
  for (const victim of ["controller", "host", "controller and host"])
    test(`a reset survives the death of the ${victim} during the ${stage}`, async ({ sandbox, repo, towline }) => {
      const pause = (at: string) => (at === stage ? `${sandbox.log("paused")}; ${sandbox.gate("go")}` : "true");
      const done = towline.run(
        repo.plan({
          resource: "db",
          resources: withReset(sandbox, pause("reset")),
          run: `${uses(sandbox, "attempt")}; ${pause("attempt")}; ${WRITES_OWN_FILE}`,
          checks: [`${uses(sandbox, "check")}; ${pause("check")}`],
          tasks: ["a"],
        }),
      );
      await sandbox.logged("paused");
      const [controller, hosts] = [Number(await towline.controllerPid()), towline.hostPids()];
      await kill(...(victim.includes("controller") ? [controller] : []), ...(victim.includes("host") ? hosts : []));
      if (victim !== "controller") await sandbox.logged("paused", 2);
      sandbox.open("go");
      await done;

      const again = (at: string, ...lines: string[]) => (at === stage && victim !== "controller" ? lines : []);
      const first = ["attempt", "reset", ...again("attempt", "attempt", "reset"), ...again("reset", "reset")];
      expectOrder(sandbox, ...first, "check", "reset", ...again("check", "check", "reset"));
    });

test("a holder whose writer is not proved gone keeps the resource", async ({ sandbox, repo, towline }) => {
  // It has left the host's group and environment, so only its folder tells of it.
  const escapes = `node -e 'const child = require("child_process").spawn("sleep", ["300"], { detached: true, stdio: "ignore", env: { PATH: "/usr/bin:/bin" } }); child.unref(); console.log(child.pid)' > ${sandbox.path("stray")}`;
  const run = `${escapes}; ${works(sandbox, sandbox.gate("go"))}`;
  await towline.run(repo.plan({ resource: "db", tasks: [{ id: "a", run }, "b"] }), "--detach");
  await sandbox.logged("order");
  await towline.ok("task", "hold", "a");
  await kill(...towline.hostPids());
  const stray = Number(readFileSync(sandbox.path("stray"), "utf8"));

  const plan = await until(async () => {
    const { data } = await towline.json("plan", "show", "p");
    return data.reason?.includes(`process ${stray}`) && data;
  }, 200);
  expect([statuses(plan).b, isRunning(stray)]).toEqual(["ready", true]);
  await kill(stray);
  await towline.paste(plan.fix);
  await towline.reaches("b", "delivered");
});

for (const ending of [
  ["task", "cancel", "p/a"],
  ["plan", "cancel", "p"],
  ["plan", "stop", "p", "--now"],
])
  test(`the reset runs after \`${ending.join(" ")}\`, and another plan goes on`, async ({ sandbox, repo, towline }) => {
    const settings = { resource: "db", resources: withReset(sandbox) };
    await towline.run(repo.plan({ ...settings, run: works(sandbox, sandbox.gate("never")), tasks: ["a"] }), "--detach");
    await sandbox.logged("order");
    await towline.run(repo.plan({ ...settings, run: works(sandbox), tasks: ["gone", "b"] }, "q"), "--detach");
    await waitsFor(towline, "q/b", "p/a holds");
    await towline.ok("task", "cancel", "q/gone");
    await towline.ok(...ending);
    await towline.settled("q");
    expectOrder(sandbox, "p/a", "reset", "q/b", "reset");
  });

test("a reset that keeps failing needs a person, and its fix sets the waiting plans going", async ({
  sandbox,
  repo,
  towline,
}) => {
  const resources = withReset(sandbox, `test -e ${sandbox.path("signals/mended.open")}`);
  const plan = { resource: "db", resources, run: works(sandbox), tasks: ["a"] };
  const stuck = await towline.runStuck(repo.plan(plan));
  const fix = "towline task reconcile p/a --reset";
  expect(stuck).toMatchObject({ fix, reason: expect.stringMatching(/exited with 1; see .*-reset\.log/) });
  expect(await towline.runStuck(repo.plan(plan, "q"))).toMatchObject({ fix, tasks: [{ status: "ready" }] });
  expectOrder(sandbox, "p/a", "reset", "reset", "reset");

  await towline.ok("controller", "stop");
  sandbox.open("mended");
  await towline.paste(fix);
  expect(await towline.settled("q")).toMatchObject({ done: true });
  expectOrder(sandbox, "p/a", "reset", "reset", "reset", "reset", "q/a", "reset");
});

test("the user may skip a reset that can never pass", async ({ repo, towline }) => {
  await towline.runStuck(repo.plan({ resource: "db", resources: { db: { reset: "false" } }, tasks: ["a"] }));
  await towline.runStuck(repo.plan({ resource: "db", tasks: ["b"] }, "q"));
  const { findings } = await towline.ok("report");
  await towline.paste(findings.find(({ kind }) => kind === "reset-stuck").alternatives[0]);
  expect(await towline.settled("q")).toMatchObject({ done: true });
});

test("a reset has its task's setup and env, and the base's files", async ({ sandbox, repo, towline }) => {
  repo.commit({
    "reset.sh": `${sandbox.log("order", "$(cat built) $COLOUR $TOWLINE_RESOURCE")}\n`,
    ".gitignore": "built\n",
  });
  const task = {
    id: "a",
    resource: "db",
    env: { COLOUR: "teal" },
    setup: "echo set-up > built",
    run: "echo false > reset.sh",
  };
  await towline.run(repo.plan({ resources: { db: { reset: "sh reset.sh" } }, tasks: [task] }));
  expectOrder(sandbox, "set-up teal db");
});

test("a task that is added takes the resource that its check has elsewhere in the plan", async ({
  sandbox,
  repo,
  towline,
}) => {
  const command = uses(sandbox, "$TOWLINE_TASK");
  const tasks = ["plain", { id: "a", checks: [{ command, resource: "db" }] }];
  await towline.run(repo.plan({ resources: withReset(sandbox), tasks }));
  await towline.ok("task", "add", "Late", "--plan", "p", "--check", command);
  await towline.settled();
  expect(sandbox.lines("order").slice(4, 6)).toEqual(["late", "reset"]);
});
