import { readFileSync } from "node:fs";
import { expect, isRunning, statuses, test, until } from "../support/scenario.ts";

/** Adds the lines of its packet that start with "Say" to a file, and waits at a gate in its first attempt. */
const listens = (sandbox, gated = true) =>
  `echo "attempt $TOWLINE_ATTEMPT:" $(grep ^Say) >> heard; ${sandbox.log("started", "$$")}; ${gated ? `[ $TOWLINE_ATTEMPT != 1 ] || ${sandbox.gate("go")}` : ""}`;
const heard = (repo) => repo.git("show", "towline/p/a:heard").split("\n");

async function started(sandbox, repo, towline, settings = {}) {
  await towline.run(repo.plan({ run: listens(sandbox), tasks: ["a"], ...settings }), "--detach");
  return Number((await sandbox.logged("started"))[0]);
}

test("queued mail waits for the running turn, and goes into the next packet once and in order", async ({
  sandbox,
  repo,
  towline,
}) => {
  await started(sandbox, repo, towline, { checks: [sandbox.log("checked")] });
  const first = await towline.ok("send", "a", "Say one");
  const second = await towline.ok("send", "a", "Say two", "--steer");

  expect(first.state).toBe("queued");
  expect(second.message).toContain("cannot be steered");
  expect(sandbox.lines("started")).toHaveLength(1);
  sandbox.open("go");
  await towline.settled();
  expect(heard(repo)).toEqual(["attempt 1:", "attempt 2: Say one Say two"]);
  expect(sandbox.lines("checked")).toHaveLength(1);
  expect((await towline.ok("message", "list")).messages).toMatchObject(
    Array(2).fill({ state: "delivered", via: "packet" }),
  );
});

test("--interrupt stops the turn first, uses no repair, and keeps the task's slot", async ({
  sandbox,
  repo,
  towline,
}) => {
  const pid = await started(sandbox, repo, towline, {
    repairs: 0,
    maxParallel: 1,
    tasks: ["a", { id: "b", run: `${sandbox.log("started", "b")}; touch b` }],
  });
  await towline.ok("send", "a", "Say stop", "--interrupt");
  await towline.settled();

  expect(isRunning(pid)).toBe(false);
  expect(heard(repo)).toEqual(["attempt 1:", "attempt 2: Say stop"]);
  expect(sandbox.lines("started")[2]).toBe("b");
});

test("a message to a delivered task starts a follow-up on the same branch, which is verified again", async ({
  sandbox,
  repo,
  towline,
}) => {
  const { tasks } = await towline.run(
    repo.plan({
      run: listens(sandbox, false),
      checks: [sandbox.log("checked", "$(git rev-parse HEAD)")],
      tasks: ["a"],
    }),
  );
  await towline.ok("send", "a", "Say more");
  await towline.settled();

  expect(heard(repo)).toEqual(["attempt 1:", "attempt 2: Say more"]);
  expect(sandbox.lines("checked")).toEqual([tasks[0].head, repo.git("rev-parse", "towline/p/a")]);
  expect(repo.git("rev-parse", "towline/p/a^")).toBe(tasks[0].head);
});

test("the same id and text is one message, and other text is refused", async ({ sandbox, repo, towline }) => {
  const file = repo.plan({ run: listens(sandbox, false), tasks: ["a"] });
  await towline.run(file, "--draft");
  await Promise.all([1, 2, 3].map(() => towline.ok("send", "a", "Say once", "--id", "x")));
  expect(await towline.json("send", "a", "Say other", "--id", "x")).toMatchObject({
    code: 2,
    error: { code: "message_id_taken" },
  });
  await towline.run(file);

  expect((await towline.ok("send", "a", "Say once", "--id", "x")).state).toBe("delivered");
  await towline.settled();
  expect(heard(repo)).toEqual(["attempt 1: Say once"]);
});

test("mail that is cancelled or has expired is never sent, and starts no attempt", async ({
  sandbox,
  repo,
  towline,
}) => {
  const file = repo.plan({ run: listens(sandbox, false), tasks: ["a"] });
  await towline.run(file);
  await towline.ok("plan", "stop");
  expect((await towline.ok("send", "a", "Say late", "--id", "late", "--expires", "1s")).next).toBe(
    "towline plan start p",
  );
  await towline.ok("send", "a", "Say no", "--id", "no");
  await towline.ok("message", "cancel", "no");
  await until(async () => (await towline.ok("message", "show", "late")).state === "expired", 200);
  await towline.run(file);

  expect(heard(repo)).toEqual(["attempt 1:"]);
  expect((await towline.ok("message", "list", "--state", "expired")).messages).toMatchObject([{ id: "late" }]);
});

test("delivered mail cannot be cancelled, a cancelled task takes none, and reading changes nothing", async ({
  sandbox,
  repo,
  towline,
}) => {
  const file = repo.plan({ run: listens(sandbox, false), tasks: ["a"] });
  await towline.run(file, "--draft");
  await towline.ok("send", "a", "Say it", "--id", "x");
  await towline.run(file);
  await until(() => sandbox.processes().length === 0);
  const before = readFileSync(sandbox.path("home/towline.db"));
  for (const command of [
    "message list",
    "message show x",
    "session list",
    "session show a",
    "session retry show a",
    "question list",
    "usage",
  ]) {
    expect((await towline.exec(...command.split(" "))).code, command).toBe(0);
  }

  expect(readFileSync(sandbox.path("home/towline.db")).equals(before)).toBe(true);
  expect((await towline.json("message", "cancel", "x")).code).toBe(1);
  await towline.ok("task", "cancel", "a");
  expect(await towline.json("send", "a", "Hello")).toMatchObject({ code: 1, error: { fix: "towline task retry p/a" } });
});

test("session interrupt only stops the turn, and a message resumes it", async ({ sandbox, repo, towline }) => {
  const pid = await started(sandbox, repo, towline);
  await towline.ok("session", "interrupt", "a");

  expect(isRunning(pid)).toBe(false);
  expect(statuses(await towline.settled())).toEqual({ a: "blocked" });
  expect((await towline.ok("session", "list")).sessions).toMatchObject([{ id: "p/a#1", state: "interrupted" }]);
  await towline.ok("send", "a", "Say go on");
  await towline.settled();
  expect(heard(repo)).toEqual(["attempt 1:", "attempt 2: Say go on"]);
});

test("mail does not resume a session that was stopped on purpose, and a retry does", async ({
  sandbox,
  repo,
  towline,
}) => {
  await started(sandbox, repo, towline);
  await towline.ok("session", "stop", "p/a#1");
  const { next } = await towline.ok("send", "a", "Say later");

  expect(statuses(await towline.settled())).toEqual({ a: "blocked" });
  await towline.paste(next);
  await towline.settled();
  expect(heard(repo)).toEqual(["attempt 1:", "attempt 2: Say later"]);
});

test("session stop refuses while a resume is in flight unless forced, and the mail is then still queued", async ({
  sandbox,
  repo,
  towline,
}) => {
  const setup = `[ ! -f new.lock ] || { ${sandbox.log("resuming")}; ${sandbox.gate("setup")}; }`;
  await towline.run(repo.plan({ setup, run: "touch new.lock", tasks: ["a"] }));
  await towline.ok("send", "a", "Say more", "--id", "x");
  await sandbox.logged("resuming");
  const { code, error } = await towline.json("session", "stop", "a");

  expect(code).toBe(1);
  await towline.paste(error.fix);
  expect((await towline.ok("message", "show", "x")).state).toBe("queued");
  expect((await towline.task("a")).reason).toContain("you stopped its session");
});

test("a message that is taken back leaves its task blocked as it was", async ({ repo, towline }) => {
  const file = repo.plan({ run: "true", tasks: ["a"] });
  const before = await towline.runStuck(file);
  await towline.ok("plan", "stop");
  await towline.ok("send", "a", "Go on", "--id", "x");
  await towline.ok("message", "cancel", "x");

  expect((await towline.runStuck(file)).tasks[0].reason).toBe(before.tasks[0].reason);
  expect((await towline.task("a")).attempts).toHaveLength(1);
});

test("mail that an agent never takes does not renew its repairs for ever", async ({ sandbox, repo, towline }) => {
  const file = repo.plan({ agent: "claude", permissions: "full", timeout: "1s", repairs: 0, tasks: ["a"] });
  sandbox.program("claude", "exec sleep 600");
  await towline.run(file, "--draft");
  await towline.ok("send", "a", "Hello");
  await towline.runStuck(file, "--yes");

  expect((await towline.task("a")).attempts).toHaveLength(1);
});

test("a command is told again of the mail in an attempt that was interrupted", async ({ sandbox, repo, towline }) => {
  const file = repo.plan({ run: listens(sandbox), tasks: ["a"] });
  await towline.run(file, "--draft");
  await towline.ok("send", "a", "Say one");
  await towline.run(file, "--detach");
  await sandbox.logged("started");
  await towline.ok("send", "a", "Say two", "--interrupt");
  await towline.settled();

  expect(heard(repo)).toEqual(["attempt 1: Say one", "attempt 2: Say one Say two"]);
});
