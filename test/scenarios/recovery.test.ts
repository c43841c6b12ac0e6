import { execFileSync } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { signal } from "../../src/system/process-tree.ts";
import { DIAMOND, expect, isRunning, kill, statuses, test, until, WRITES_OWN_FILE } from "../support/scenario.ts";

/** Adds to the signal `overlaps` if the task's last writer is still alive, and no zombie. */
const oneWriter = (sandbox) =>
  `last=$(cat ${sandbox.root}/$TOWLINE_TASK.pid); echo $$ > ${sandbox.root}/$TOWLINE_TASK.pid
  if [ -n "$last" ] && kill -0 $last && ! grep -qs zombie /proc/$last/status; then ${sandbox.log("overlaps")}; fi`;
const waitsAtGate = (sandbox) =>
  `${oneWriter(sandbox)}; echo $TOWLINE_ATTEMPT >> $TOWLINE_TASK.tries; ${sandbox.log("started", "$$")}; ${sandbox.gate("go")}`;

/** Staged, unstaged, untracked and stashed work, on a branch of the user's own. */
function makeDirty(repo) {
  repo.git("switch", "--create", "mine");
  repo.write({ "README.md": "stashed\n" });
  repo.git("stash");
  repo.write({ "staged.txt": "staged\n" });
  repo.git("add", "staged.txt");
  repo.write({ "README.md": "unstaged\n", "staged.txt": "more\n", "untracked.txt": "untracked\n" });
  return repo.fingerprint();
}

test("the controller is killed: its agent goes on, a host starts another, and the environment is handed over", async ({
  sandbox,
  repo,
  towline,
}) => {
  const before = makeDirty(repo);
  const tasks = ["a", { id: "b", needs: ["a"], run: "echo $COLOUR > colour" }];
  await towline.with({ env: { COLOUR: "teal" } }).run(repo.plan({ run: waitsAtGate(sandbox), tasks }), "--detach");
  const [agent] = await sandbox.logged("started");
  await kill(await towline.controllerPid());

  expect(isRunning(Number(agent))).toBe(true);
  sandbox.open("go");
  await towline.reaches("b", "delivered");
  expect(repo.git("show", "towline/p/b:colour", "towline/p/b:a.tries")).toBe("teal\n1");
  expect(repo.fingerprint()).toEqual(before);
});

test("a host is killed: its agent is ended, and the work resumes on the same branch with one writer", async ({
  sandbox,
  repo,
  towline,
}) => {
  const before = makeDirty(repo);
  const run = towline.run(repo.plan({ repairs: 0, run: waitsAtGate(sandbox), tasks: ["a"] }));
  await sandbox.logged("started");
  await kill(...towline.hostPids());
  await sandbox.logged("started", 2);
  sandbox.open("go");
  await run;

  expect(repo.git("show", "towline/p/a:a.tries")).toBe("1\n2");
  expect((await towline.ok("task", "logs", "a", "--packet")).packets[1].text).toContain(
    "The last attempt was cut short",
  );
  expect(sandbox.lines("overlaps")).toEqual([]);
  expect(repo.fingerprint()).toEqual(before);
});

test("an agent is killed: its work is kept, and no repair is used", async ({ sandbox, repo, towline }) => {
  const before = makeDirty(repo);
  const run = towline.run(repo.plan({ repairs: 0, run: waitsAtGate(sandbox), tasks: ["a"] }));
  await kill(...(await sandbox.logged("started")));
  await sandbox.logged("started", 2);
  sandbox.open("go");
  await run;

  expect(repo.git("show", "towline/p/a:a.tries")).toBe("1\n2");
  expect(sandbox.lines("overlaps")).toEqual([]);
  expect(repo.fingerprint()).toEqual(before);
});

/** Lets the agent finish its turn with neither a host nor a controller alive. */
async function finishUnwatched(sandbox, repo, towline) {
  await towline.run(repo.plan({ run: waitsAtGate(sandbox), checks: ["test -f a.tries"], tasks: ["a"] }), "--detach");
  await sandbox.logged("started");
  await towline.ok("controller", "stop");
  await kill(...towline.hostPids());
  sandbox.open("go");
  await until(() => sandbox.processes().length === 0);
}

test("a turn that finished while nothing watched goes to verification, with no new worker", async ({
  sandbox,
  repo,
  towline,
}) => {
  await finishUnwatched(sandbox, repo, towline);
  await towline.ok("task", "reconcile", "a");

  expect(await towline.reaches("a", "delivered")).toMatchObject({
    verdict: "verified",
    attempts: [{ outcome: "finished" }],
  });
  expect(sandbox.lines("started")).toHaveLength(1);
});

test("a worktree that is gone after a finished turn is a disagreement, which reconciling does not clear", async ({
  sandbox,
  repo,
  towline,
}) => {
  await finishUnwatched(sandbox, repo, towline);
  rmSync((await towline.task("a")).worktree, { recursive: true });

  const first = await towline.json("task", "reconcile", "a");
  expect(first).toMatchObject({ code: 1, data: { status: "blocked", reason: expect.stringContaining("is gone") } });
  expect(await towline.json("task", "reconcile", "a")).toMatchObject({ code: 1, error: first.error });
  await towline.paste(first.error.fix);
  await towline.reaches("a", "delivered");
});

test("a branch that is not where the journal left it blocks the task", async ({ sandbox, repo, towline }) => {
  const file = repo.plan({ run: waitsAtGate(sandbox), tasks: ["a"] });
  await towline.run(file, "--detach");
  await sandbox.logged("started");
  await towline.ok("controller", "stop");
  sandbox.open("go");
  await until(() => towline.hostPids().length === 0);
  const { worktree } = await towline.task("a");
  execFileSync("git", ["commit", "--allow-empty", "--message", "Meddle"], { cwd: worktree, env: sandbox.env });

  const plan = await towline.runStuck(file);
  expect(plan.tasks[0].reason).toMatch(/the attempt ended at \w+, but its branch in .* is at \w+/);
  expect(repo.branches()).toEqual([]);
  await towline.paste(plan.fix);
  await towline.reaches("a", "delivered");
});

test("after a power cut, a plan waits for an environment rather than take another plan's", async ({
  sandbox,
  repo,
  towline,
}) => {
  await towline.run(repo.plan({ run: waitsAtGate(sandbox), tasks: ["a"] }), "--detach");
  await sandbox.logged("started");
  await towline.ok("controller", "stop");
  await kill(...towline.hostPids(), ...sandbox.lines("started"));
  await towline.run(repo.plan({ tasks: ["b"] }, "q"));
  const task = await towline.reaches("a", "ready");

  expect(task).toMatchObject({ reason: expect.stringContaining("environment"), fix: "towline plan start p" });
  sandbox.open("go");
  await towline.paste(task.fix);
  await towline.reaches("a", "delivered");
  expect(repo.git("show", "towline/p/a:a.tries")).toBe("1\n2");
});

/** Leaves a process that nothing but its folder ties to the task, and has the host die. */
async function leaveStray(sandbox, repo, towline) {
  const stray = `require("child_process").spawn("/bin/sleep", ["600"], {detached: true, stdio: "ignore", env: {}})`;
  const leaves = sandbox.log("stray", `$(node -p 'const child = ${stray}; child.unref(); child.pid')`);
  const run = `echo $TOWLINE_ATTEMPT >> tries; [ $TOWLINE_ATTEMPT = 1 ] || exit 0; ${leaves}; ${sandbox.gate("never")}`;
  const stuck = towline.runStuck(repo.plan({ maxParallel: 1, tasks: [{ id: "a", run, priority: 1 }, "b"] }));
  const pid = Number((await sandbox.logged("stray"))[0]);
  await kill(...towline.hostPids());
  return { pid, plan: await stuck };
}

test("a process that may be the old writer is reported, never killed, and keeps its slot until it is gone", async ({
  sandbox,
  repo,
  towline,
}) => {
  const { pid, plan } = await leaveStray(sandbox, repo, towline);

  expect(statuses(plan)).toEqual({ a: "blocked", b: "ready" });
  expect(plan.tasks[0].reason).toContain(`process ${pid} (sleep)`);
  expect((await towline.json("task", "reconcile", "a")).code).toBe(1);
  expect((await towline.json("archive", "a", "--abandon")).error.message).toContain("has an unknown outcome");
  expect(isRunning(pid)).toBe(true);
  await kill(pid);
  await towline.ok("task", "reconcile", "a");
  expect((await towline.settled()).done).toBe(true);
  expect(repo.git("show", "towline/p/a:tries")).toBe("1\n2");
});

test("without proof, starting over takes a new worktree and leaves the old one alone", async ({
  sandbox,
  repo,
  towline,
}) => {
  const { pid, plan } = await leaveStray(sandbox, repo, towline);
  const old = (await towline.task("a")).worktree;
  await towline.paste(plan.tasks[0].fix);

  expect((await towline.settled()).done).toBe(true);
  expect(await towline.task("a")).toMatchObject({
    worktree: `${old}@2`,
    warnings: [`${old} is kept as it is: process ${pid} is in it`],
  });
  expect(repo.git("show", "towline/p/a:tries")).toBe("2");
  expect(isRunning(pid)).toBe(true);
});

test("an agent that keeps dying is not started for ever", async ({ sandbox, repo, towline }) => {
  const plan = await towline.runStuck(
    repo.plan({ run: `${sandbox.log("started")}; [ $TOWLINE_ATTEMPT = 5 ] || kill -9 $$; touch a`, tasks: ["a"] }),
  );

  expect(plan.tasks[0].reason).toContain("interrupted too often");
  expect(sandbox.lines("started")).toHaveLength(4);
  await towline.paste(plan.fix);
  await towline.reaches("a", "delivered");
});

test("the host of a check is killed: the check runs again, and the agent does not", async ({
  sandbox,
  repo,
  towline,
}) => {
  const run = towline.run(
    repo.plan({ checks: [`${sandbox.log("checking", "$$ $PPID")}; ${sandbox.gate("go")}`], tasks: ["a"] }),
  );
  const [check, host] = (await sandbox.logged("checking"))[0].split(" ");
  await kill(host);
  await sandbox.logged("checking", 2);

  expect(isRunning(Number(check))).toBe(false);
  sandbox.open("go");
  await run;
  expect((await towline.task("a")).attempts).toHaveLength(1);
});

test("the controller is killed again and again all through a plan, and every task runs once", async ({
  sandbox,
  repo,
  towline,
}) => {
  const before = makeDirty(repo);
  const tasks = [...DIAMOND, "e", { id: "f", needs: ["e", "c"] }];
  const agent = `${sandbox.log("started")}; ${sandbox.gate("$TOWLINE_TASK")}; ${WRITES_OWN_FILE}`;
  const run = towline.start("run", repo.plan({ run: agent, checks: ['test -f "$TOWLINE_TASK.txt"'], tasks }));
  // No agent goes on before it has outlived a controller. Other progress costs one its life too, at whatever point it is.
  let [released, seen, spare] = [0, 0, 12];
  await until(async () => {
    const started = sandbox.lines("started");
    const isDue = started.length > released || (run.seen.stdout.length > seen && spare > 0);
    const pid = isDue && (await towline.controllerPid());
    if (pid) {
      signal(pid, "SIGKILL");
      [released, seen, spare] = [started.length, run.seen.stdout.length, spare - 1];
      sandbox.open(...started);
    }
    return run.child.exitCode !== null;
  });

  expect(await run.done).toMatchObject({ code: 0 });
  expect(sandbox.lines("started").sort()).toEqual(["a", "b", "c", "d", "e", "f"]);
  expect(repo.files("towline/p/f")).toEqual(["README.md", "a.txt", "c.txt", "e.txt", "f.txt"]);
  expect(repo.fingerprint()).toEqual(before);
});

test("a journal that a power cut left shorter than what was read of it is still brought to an end", async ({
  sandbox,
  repo,
  towline,
}) => {
  const file = repo.plan({ run: waitsAtGate(sandbox), tasks: ["a"] });
  await towline.run(file, "--detach");
  await until(async () => (await towline.task("a")).activity === "running the command", 100);
  await sandbox.logged("started");
  await towline.ok("controller", "stop");
  await kill(...towline.hostPids(), ...sandbox.lines("started"));
  for (const launch of readdirSync(sandbox.path("home/launches")))
    sandbox.write(`home/launches/${launch}/journal.jsonl`, "");
  sandbox.open("go");
  await towline.run(file);

  expect(repo.git("show", "towline/p/a:a.tries")).toBe("1\n2");
});
