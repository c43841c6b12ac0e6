import { spawn } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { isRunning, kill, type Sandbox, until } from "../../support/sandbox.ts";
import { expect, statuses, test, WRITES_OWN_FILE } from "../../support/scenario.ts";

const MANY_FILES = Object.fromEntries(Array.from({ length: 500 }, (_, at) => [`many/${at}`, `${at}\n`]));

const folderOf = (sandbox: Sandbox, task: string) => sandbox.path("home/worktrees/p", task);

function isMadeAhead(sandbox: Sandbox, task: string) {
  const notes = `${folderOf(sandbox, task)}/.git/towline.json`;
  return existsSync(notes) && typeof JSON.parse(readFileSync(notes, "utf8")).ahead === "string";
}

/** `a` does its work once the test lets it, and `b` needs it. */
const chain = (sandbox: Sandbox, a: string, b: string) => [
  { id: "a", run: `${sandbox.gate("go")}; ${a}; ${WRITES_OWN_FILE}` },
  { id: "b", needs: ["a"], run: `${b} && ${WRITES_OWN_FILE}` },
];

/** Logs, for `b`, which lock file and which of `a`'s files it saw. */
const setupOf = (sandbox: Sandbox) =>
  `mkdir -p deps; test "$TOWLINE_TASK" != b || ${sandbox.log("setup", "$(cat deps.lock) $(ls a.txt 2>/dev/null)")}`;

const PROJECT = { ".gitignore": "deps/\n", "deps.lock": "v1\n" };

test("a large checkout is made ahead, and its setup waits for the parent", async ({ sandbox, repo, towline }) => {
  repo.commit({ ...MANY_FILES, ...PROJECT });
  const tasks = chain(sandbox, "rm many/1; echo new > many/2", "test -e .git/kept && grep -q new many/2");
  const plan = repo.plan({ setup: setupOf(sandbox), tasks });
  await towline.ok("run", plan, "--detach");
  await until(() => isMadeAhead(sandbox, "b"));
  sandbox.write(`${folderOf(sandbox, "b")}/.git/kept`, "");
  expect(sandbox.lines("setup")).toEqual([]);
  sandbox.open("go");

  expect(statuses(await towline.run(plan))).toEqual({ a: "delivered", b: "delivered" });
  expect(sandbox.lines("setup")).toEqual(["v1 a.txt"]);
  expect(repo.git("diff", "--name-only", "towline/p/a", "towline/p/b")).toBe("b.txt");
});

test.for([
  ["nothing that matters", "true", ["v1 "]],
  ["a lock file", "echo v2 > deps.lock", ["v1 ", "v2 a.txt"]],
  ["what is ignored", "rmdir deps; : > .gitignore", ["v1 ", "v1 a.txt"]],
] as const)("setup runs ahead, and the need changes %s", async ([, change, setups], { sandbox, repo, towline }) => {
  repo.commit(PROJECT);
  const setup = `${setupOf(sandbox)}; test "$TOWLINE_TASK" != b || echo "$PWD $NAME" > deps/where`;
  const tasks = chain(sandbox, change, 'test "$(cat deps/where)" = "$PWD $NAME"');
  const plan = repo.plan({ setup, setupAhead: true, env: { NAME: "{{worktree}}:{{port}}" }, tasks });
  await towline.ok("run", plan, "--detach");
  await until(() => isMadeAhead(sandbox, "b"));
  sandbox.open("go");

  expect(statuses(await towline.run(plan))).toEqual({ a: "delivered", b: "delivered" });
  expect(sandbox.lines("setup")).toEqual(setups);
  expect(repo.git("diff", "--name-only", "towline/p/a", "towline/p/b")).toBe("b.txt");
});

test("a checkout is made anew when the need changes how files are written", async ({ sandbox, repo, towline }) => {
  repo.commit(MANY_FILES);
  const tasks = chain(sandbox, "echo 'many/* text eol=crlf' > .gitattributes", 'test "$(wc -c < many/1)" -eq 3');
  const plan = repo.plan({ repairs: 0, tasks });
  await towline.ok("run", plan, "--detach");
  await until(() => isMadeAhead(sandbox, "b"));
  sandbox.open("go");

  expect(statuses(await towline.run(plan))).toEqual({ a: "delivered", b: "delivered" });
});

test("a task waits for a setup that is under way, and is set up again if its host dies", async ({
  sandbox,
  repo,
  towline,
}) => {
  const hangs = `touch litter; ${sandbox.log("hosts", "$PPID")}; ${sandbox.gate("never")}`;
  const setup = `test "$TOWLINE_TASK" != b || test -e a.txt || { ${hangs}; }`;
  const plan = repo.plan({ setup, setupAhead: true, tasks: chain(sandbox, "true", "test ! -e litter") });
  await towline.ok("run", plan, "--detach");
  const [host] = await sandbox.logged("hosts");
  sandbox.open("go");
  await towline.reaches("b", "working");
  expect(await towline.task("b")).toMatchObject({ attempts: [], activity: expect.stringMatching(/^setup: /) });
  await kill(host);

  expect(statuses(await towline.run(plan))).toEqual({ a: "delivered", b: "delivered" });
  expect((await towline.ok("task", "show", "b")).attempts).toHaveLength(1);
});

test("a worktree that its task will not use is torn down and removed", async ({ sandbox, repo, towline }) => {
  const teardown = sandbox.log("teardown", '$(basename "$PWD")');
  const settings = { setup: "true", setupAhead: true, teardown, tasks: chain(sandbox, "true", "true") };
  await towline.ok("run", repo.plan(settings), "--detach");
  await until(() => isMadeAhead(sandbox, "b"));
  await towline.ok("task", "cancel", "b");

  await until(() => !existsSync(folderOf(sandbox, "b")));
  expect(sandbox.lines("teardown")).toEqual(["b"]);
});

test("a task whose environment is edited does not get what was set up for the old", async ({
  sandbox,
  repo,
  towline,
}) => {
  const [a, b] = chain(sandbox, "true", 'test "$(cat .git/flavour)" = new');
  const planWith = (FLAVOUR: string) =>
    repo.plan({ setup: 'echo "$FLAVOUR" > .git/flavour', setupAhead: true, tasks: [a, { ...b, env: { FLAVOUR } }] });
  await towline.ok("run", planWith("old"), "--detach");
  await until(() => isMadeAhead(sandbox, "b"));
  const plan = planWith("new");
  await towline.ok("run", plan, "--detach");
  sandbox.open("go");

  expect(statuses(await towline.run(plan))).toEqual({ a: "delivered", b: "delivered" });
});

test("no more worktrees wait than the plan has slots", async ({ sandbox, repo, towline }) => {
  const run = `${sandbox.gate("go")}; ${WRITES_OWN_FILE}`;
  const setup = sandbox.log("setup");
  const plan = repo.plan({ maxParallel: 1, run, setup, setupAhead: true, tasks: ["a", "b", "c"] });
  await towline.ok("run", plan, "--detach");
  await until(() => isMadeAhead(sandbox, "b"));
  // Its answer comes after a turn of the loop that could have begun another.
  await towline.ok("task", "reconcile", "a");
  expect(existsSync(folderOf(sandbox, "c"))).toBe(false);
  sandbox.open("go");

  expect(statuses(await towline.run(plan))).toEqual({ a: "delivered", b: "delivered", c: "delivered" });
  expect(sandbox.lines("setup").filter(Boolean).sort()).toEqual(["a", "b", "c"]);
});

test("a setup is stopped when its task is cancelled", async ({ sandbox, repo, towline }) => {
  const setup = `test "$TOWLINE_TASK" != b || { ${sandbox.log("setups", "$$")}; ${sandbox.gate("never")}; }`;
  const teardown = sandbox.log("teardown", '$(basename "$PWD")');
  await towline.ok(
    "run",
    repo.plan({ setup, teardown, setupAhead: true, tasks: chain(sandbox, "true", "true") }),
    "--detach",
  );
  const [pid] = await sandbox.logged("setups");
  await towline.ok("task", "cancel", "b");

  await until(() => !existsSync(folderOf(sandbox, "b")));
  expect([isRunning(Number(pid)), sandbox.lines("teardown")]).toEqual([false, ["b"]]);
});

test("what a person leaves in a worktree made ahead is saved before it is removed", async ({
  sandbox,
  repo,
  towline,
}) => {
  await towline.ok(
    "run",
    repo.plan({ setup: "true", setupAhead: true, tasks: chain(sandbox, "true", "true") }),
    "--detach",
  );
  await until(() => isMadeAhead(sandbox, "b"));
  sandbox.write(`${folderOf(sandbox, "b")}/notes.txt`, "mine");
  await towline.ok("task", "cancel", "b");

  await until(() => !existsSync(folderOf(sandbox, "b")));
  const saved = repo.git("for-each-ref", "--format=%(refname)", "refs/towline/saved/p/b");
  expect(repo.git("show", `${saved}:notes.txt`)).toBe("mine");
});

test.for([
  ["is made anew", "echo x > .gitignore"],
  ["gets that file", "echo theirs > notes.txt"],
])("a person's file blocks a worktree that %s", async ([, change], { sandbox, repo, towline }) => {
  const database = `${sandbox.path("signals")}/$NAME`;
  const settings = { setup: `mkdir ${database}`, teardown: `rmdir ${database}`, env: { NAME: "{{worktree}}" } };
  const plan = repo.plan({ ...settings, setupAhead: true, tasks: chain(sandbox, change, "true") });
  await towline.ok("run", plan, "--detach");
  await until(() => isMadeAhead(sandbox, "b"));
  const file = sandbox.write(`${folderOf(sandbox, "b")}/notes.txt`, "mine");
  sandbox.open("go");
  const { reason, fix } = await towline.reaches("b", "blocked");
  expect([reason, readFileSync(file, "utf8")]).toEqual([expect.stringContaining("notes.txt"), "mine"]);

  rmSync(file);
  await towline.paste(fix);
  expect(statuses(await towline.run(plan))).toEqual({ a: "delivered", b: "delivered" });
});

test("a process in a worktree made ahead is named by archive, and by its task", async ({ sandbox, repo, towline }) => {
  const plan = repo.plan({ setup: "true", setupAhead: true, tasks: chain(sandbox, "true", "true") });
  await towline.ok("run", plan, "--detach");
  await until(() => isMadeAhead(sandbox, "b"));
  const { pid } = spawn("sleep", ["600"], { cwd: folderOf(sandbox, "b"), detached: true, stdio: "ignore" });
  await towline.ok("task", "cancel", "b");
  expect((await towline.json("archive", "p/b", "--abandon")).error.message).toContain(`process ${pid}`);
  await towline.ok("task", "retry", "b");
  sandbox.open("go");
  const { reason, fix } = await towline.reaches("b", "blocked");
  expect(reason).toContain(`process ${pid}`);

  await kill(pid);
  await towline.paste(fix);
  expect(statuses(await towline.run(plan))).toEqual({ a: "delivered", b: "delivered" });
});

test("a folder that Towline did not make is left alone, and the plan comes to rest", async ({
  sandbox,
  repo,
  towline,
}) => {
  sandbox.write(`${folderOf(sandbox, "b")}/theirs`, "");
  const plan = repo.plan({ setup: "true", setupAhead: true, tasks: chain(sandbox, "true", "true") });
  await towline.ok("run", plan, "--detach");
  await until(() => sandbox.journals().includes("folder-taken"));
  await towline.ok("task", "cancel", "b");
  sandbox.open("go");

  await until(() => sandbox.processes().length === 0);
  expect(existsSync(`${folderOf(sandbox, "b")}/theirs`)).toBe(true);
});
