import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, isRunning, statuses, test, until, WRITES_OWN_FILE } from "../support/scenario.ts";

const waitsAtGate = (sandbox) =>
  `echo $TOWLINE_ATTEMPT >> tries; ${sandbox.log("started", "$$")}; ${sandbox.gate("go")}; ${WRITES_OWN_FILE}`;
const TWO_IN_A_ROW = ["a", { id: "b", needs: ["a"] }];

test("Ctrl-C leaves the plan running, and says how to return or stop", async ({ sandbox, repo, towline }) => {
  const run = towline.start("run", repo.plan({ run: waitsAtGate(sandbox), tasks: TWO_IN_A_ROW }));
  await until(() => run.seen.stdout.includes("working"));
  run.child.kill("SIGINT");
  const { code, stdout } = await run.done;

  expect(code).toBe(1);
  expect(stdout).toMatch(/p is still running.*To stop it: +towline plan stop p/s);
  sandbox.open("go");
  expect((await towline.paste(/To return to it: (.*)/.exec(stdout)[1])).stdout).toContain("p is done: 2 delivered");
});

test("closing the terminal leaves the plan running", async ({ sandbox, repo, towline }) => {
  const run = towline.start("run", repo.plan({ run: waitsAtGate(sandbox), tasks: TWO_IN_A_ROW }));
  await sandbox.logged("started");
  run.child.kill("SIGHUP");
  await run.done;
  sandbox.open("go");

  await until(() => repo.branches().length === 2, 100);
  expect(sandbox.lines("started")).toHaveLength(2);
});

test("a stopped plan finishes what is running, and starts nothing new", async ({ sandbox, repo, towline }) => {
  const run = towline.runStuck(repo.plan({ run: waitsAtGate(sandbox), checks: ["true"], tasks: TWO_IN_A_ROW }));
  await sandbox.logged("started");
  expect((await towline.ok("plan", "stop")).message).toContain("1 running task will finish");
  sandbox.open("go");
  const plan = await run;

  expect(plan).toMatchObject({
    status: "stopped",
    tasks: [{ status: "delivered" }, { status: "ready", reason: "the plan was stopped" }],
  });
  await towline.paste(plan.fix);
  expect((await towline.settled()).done).toBe(true);
});

test("stop --now interrupts, uses up no repair, and the plan resumes on the same work", async ({
  sandbox,
  repo,
  towline,
}) => {
  const file = repo.plan({ repairs: 0, run: waitsAtGate(sandbox), tasks: ["a"] });
  await towline.run(file, "--detach");
  const [pid] = await sandbox.logged("started");
  await towline.ok("plan", "stop", "p", "--now");

  expect(isRunning(Number(pid))).toBe(false);
  sandbox.open("go");
  await towline.run(file);
  expect(repo.git("show", "towline/p/a:tries")).toBe("1\n2");
});

test("checks that are interrupted run again, with no new attempt", async ({ sandbox, repo, towline }) => {
  const file = repo.plan({ checks: [`${sandbox.log("checking")}; ${sandbox.gate("go")}`], tasks: ["a"] });
  await towline.run(file, "--detach");
  await sandbox.logged("checking");
  expect((await towline.ok("plan", "stop", "--now")).tasks).toMatchObject([
    { status: "verifying", fix: "towline plan start p" },
  ]);
  sandbox.open("go");
  await towline.run(file);

  expect(sandbox.lines("checking")).toHaveLength(2);
  expect((await towline.task("a")).attempts).toHaveLength(1);
});

test("cancelling ends the whole process tree, keeps the work, and says what it does to descendants", async ({
  sandbox,
  repo,
  towline,
}) => {
  const daemon = `require("child_process").spawn("sleep", ["600"], {detached: true, stdio: "ignore"})`;
  const servers = [
    `sleep 600 & ${sandbox.log("pids", "$!")}`,
    `(trap "" TERM; while :; do sleep 1; done) & ${sandbox.log("pids", "$!")}`,
    sandbox.log("pids", `$(node -p 'const child = ${daemon}; child.unref(); child.pid')`),
  ];
  const run = `[ $TOWLINE_ATTEMPT = 2 ] && exit; echo half > work; ${servers.join("; ")}; wait`;
  await towline.run(
    repo.plan({
      tasks: [
        { id: "a", run },
        { id: "b", needs: ["a"] },
        { id: "c", needs: ["b"] },
      ],
    }),
    "--detach",
  );
  const pids = (await sandbox.logged("pids", 3)).map(Number);
  const { message } = await towline.ok("task", "cancel", "a");
  const task = await towline.task("a");

  expect(pids.map(isRunning)).toEqual([false, false, false]);
  expect(message).toContain("b and c will wait until it is retried");
  expect(readFileSync(join(task.worktree, "work"), "utf8")).toBe("half\n");
  expect(repo.git("show", `${task.saves[0].ref}:work`)).toBe("half");
  await towline.paste((await towline.task("b")).fix);
  expect((await towline.settled()).done).toBe(true);
  expect(repo.git("show", "towline/p/c:work")).toBe("half");
});

test("a cancelled plan keeps what it delivered, is no success, and runs again only under a new id", async ({
  sandbox,
  repo,
  towline,
}) => {
  const file = repo.plan({
    tasks: ["a", { id: "b", needs: ["a"], run: waitsAtGate(sandbox) }, { id: "c", needs: ["b"] }],
  });
  const run = towline.runStuck(file);
  const [pid] = await sandbox.logged("started");
  const { message } = await towline.ok("plan", "cancel", "p");

  expect(statuses(await run)).toEqual({ a: "delivered", b: "cancelled", c: "cancelled" });
  expect(isRunning(Number(pid))).toBe(false);
  expect(repo.git("show", `${/refs\/towline\/saved\/\S+/.exec(message)}:tries`)).toBe("1");
  const { code, error } = await towline.json("run", file);
  expect(code).toBe(1);
  sandbox.open("go");
  await towline.paste(error.fix);
});

test("a controller that is stopped on purpose stays stopped, while its agent goes on", async ({
  sandbox,
  repo,
  towline,
}) => {
  const run = towline.runStuck(repo.plan({ run: waitsAtGate(sandbox), tasks: TWO_IN_A_ROW }));
  await sandbox.logged("started");
  const { worktree } = await towline.task("a");
  await towline.ok("controller", "stop");
  expect((await run).reason).toBe("the controller is not running");

  sandbox.open("go");
  await until(() => towline.hostPids().length === 0);
  expect(existsSync(join(worktree, "a.txt"))).toBe(true);
  const status = await towline.ok("controller", "status");
  expect(status).toMatchObject({ running: false, pid: null });
  await towline.paste(status.next);
  await towline.reaches("b", "delivered");
  expect(sandbox.lines("started")).toHaveLength(2);
});

test("keepAwake: false leaves the system's sleep alone", async ({ sandbox, repo, towline }) => {
  await towline.run(repo.plan({ keepAwake: false, tasks: ["a"] }));

  expect(sandbox.lines("awake")).toEqual([]);
});

test("a task that is cancelled after its work was done is retried with no new attempt", async ({ repo, towline }) => {
  await towline.run(repo.plan({ checks: ["true"], tasks: ["a"] }));
  await towline.ok("task", "cancel", "a");
  await towline.ok("task", "retry", "a");

  expect((await towline.reaches("a", "delivered")).attempts).toHaveLength(1);
});
