import { expect, isRunning, test, until } from "../support/scenario.ts";
import { picks, replicated, signs, statesOf, turnsOf } from "./replicas-support.ts";
import { openOperator } from "./support.ts";

/** Both replicas write a draft, and then wait for `go`. */
function waiting(sandbox, repo, rest = {}) {
  const work = (name: string) =>
    `cat > ${sandbox.path("packet-$TOWLINE_REPLICA")}; echo ${name} >> draft; ${sandbox.log("began", "$$")}; ${sandbox.gate("go")}; ${signs(name)}`;
  return replicated(repo, { one: work("one"), two: work("two"), ...rest });
}

async function begin(sandbox, repo, towline, rest = {}) {
  await towline.ok("run", waiting(sandbox, repo, rest), "--detach");
  return (await sandbox.logged("began", 2)).map(Number);
}

const slowJudge = (sandbox) =>
  `cat > ${sandbox.path("choice")}; ${sandbox.log("judge", "$$")}; ${sandbox.gate("judge")}; ${picks(2)}`;

test("a message goes to every replica, and voids a choice that is under way", async ({ sandbox, repo, towline }) => {
  const work = `grep -o "Say [a-z]*" >> a.txt; echo $TOWLINE_REPLICA >> a.txt`;
  await towline.ok("run", replicated(repo, { one: work, two: work, judge: slowJudge(sandbox) }), "--draft");
  await towline.ok("send", "a", "Say first");
  await towline.ok("plan", "start");
  const [judge] = await sandbox.logged("judge");
  for (const _ of [1, 2]) await towline.ok("send", "a", "Say second", "--id", "again");
  await sandbox.logged("judge", 2);
  expect(isRunning(Number(judge))).toBe(false);
  sandbox.open("judge");
  await towline.reaches("a", "delivered");

  expect(repo.show("towline/p/a", "a.txt")).toBe("Say first\n2\nSay second\n2");
  expect((await towline.ok("task", "diff", "a+1")).diff).toContain("+Say first\n+1\n+Say second");
  expect(sandbox.read("choice").match(/The user said:\s+Say \w+/g)).toHaveLength(2);
  expect((await towline.ok("message", "show", "again")).state).toBe("delivered");
});

test("a message that is taken back is taken from every replica", async ({ sandbox, repo, towline }) => {
  await begin(sandbox, repo, towline);
  const { id } = await towline.ok("send", "a", "Never mind");
  await towline.ok("message", "cancel", id);

  const { messages } = await towline.ok("message", "list", "--task", "a");
  expect(messages.map(({ task, state }) => `${task} ${state}`)).toEqual(["p/a+1 cancelled", "p/a+2 cancelled"]);
});

test("each replica is told that a message is an agent's", async ({ sandbox, repo, towline }) => {
  await begin(sandbox, repo, towline);
  await (await openOperator(sandbox, towline)).ok("send", "p/a", "Mind the case");

  const { messages } = await towline.ok("message", "list", "--task", "a");
  expect(messages.map(({ sender }) => sender)).toEqual([1, 2].map(() => expect.stringContaining("an operator")));
});

test("cancelling the task ends its replicas and saves their work, and a retry goes on from it", async ({
  sandbox,
  repo,
  towline,
}) => {
  const pids = await begin(sandbox, repo, towline);
  const { message } = await towline.ok("task", "cancel", "a");

  expect(pids.filter(isRunning)).toEqual([]);
  expect(repo.show(/refs\/towline\/saved\/p\/a\+1\/\w+/.exec(message)[0], "draft")).toBe("one");
  sandbox.open("go");
  await towline.paste((await towline.json("task", "retry", "a+1")).error.fix);
  expect(statesOf(await towline.reaches("a", "delivered"))).toEqual(["passed", "picked"]);
  expect(repo.show("towline/p/a", "draft")).toBe("two\ntwo");
});

test("a task that is cancelled during the choice pays no replica again", async ({ sandbox, repo, towline }) => {
  await towline.ok("run", replicated(repo, { judge: slowJudge(sandbox) }), "--detach");
  await sandbox.logged("judge");
  await towline.ok("task", "cancel", "a");
  sandbox.open("judge");
  await towline.ok("task", "retry", "a");

  const task = await towline.reaches("a", "delivered");
  expect(task.replicas.map(({ usage }) => usage.attempts)).toEqual([1, 1]);
});

test("--fresh starts new replicas, for a task that is under way or delivered", async ({ sandbox, repo, towline }) => {
  const judge = `echo "{\\"reason\\": \\"\\", \\"replica\\": $(sed -n 's/^## Replica \\(.\\).*/\\1/p' | tail -1)}"`;
  await begin(sandbox, repo, towline, { judge });
  await towline.ok("task", "retry", "a+1", "--fresh");
  await sandbox.logged("began", 3);
  await towline.ok("task", "retry", "a", "--fresh");
  sandbox.open("go");
  await towline.settled();
  await towline.ok("task", "retry", "a", "--fresh");
  await towline.settled();

  const task = await towline.task("a");
  expect(statesOf(task)).toEqual(["dropped", "dropped", "passed", "picked", "passed", "picked"]);
  expect([task.status, repo.show("towline/p/a", "draft")]).toEqual(["delivered", "two"]);
});

test("an edit needs --edit, and then reaches each replica", async ({ sandbox, repo, towline }) => {
  await begin(sandbox, repo, towline);
  const { error } = await towline.json("run", waiting(sandbox, repo, { task: { goal: "Be brief" } }));
  await towline.paste(error.fix);
  await sandbox.logged("began", 4);

  for (const number of [1, 2]) expect(sandbox.read(`packet-${number}`)).toMatch(/The task has changed.*Be brief/s);
  waiting(sandbox, repo, { task: { goal: "Be brief", replicas: ["one", "one"] }, judge: picks(4) });
  await towline.ok("task", "retry", "a", "--edit");
  sandbox.open("go");
  expect(statesOf(await towline.reaches("a", "delivered"))).toEqual(["dropped", "dropped", "passed", "picked"]);
});

test("--agent changes one replica's agent, or has the task go on without replicas", async ({
  sandbox,
  repo,
  towline,
}) => {
  await begin(sandbox, repo, towline);
  await towline.ok("task", "retry", "a+1", "--agent", "script");
  await until(async () => statesOf(await towline.task("a"))[0] === "passed");
  await towline.ok("task", "retry", "a", "--agent", "script");

  const task = await towline.reaches("a", "delivered");
  expect([turnsOf(task), statesOf(task)]).toEqual([["work by script"], ["dropped", "dropped"]]);
  expect(repo.files("towline/p/a")).toEqual(["README.md", "a.txt"]);
  await towline.settled();
  await towline.ok("archive", "a", "--abandon");
  const unfinished = await towline.task("a+2");
  expect([unfinished.worktree, repo.show(unfinished.saves[0].ref, "draft")]).toEqual([null, "two"]);
});

test("a hold and a stop let replicas finish, and start neither a repair nor the choice", async ({
  sandbox,
  repo,
  towline,
}) => {
  const one = `${sandbox.log("began")}; ${sandbox.gate("go")}; [ $TOWLINE_ATTEMPT = 2 ] && ${signs("one")}`;
  await begin(sandbox, repo, towline, { one, repairs: 1, judge: slowJudge(sandbox) });
  await towline.ok("task", "hold", "a");
  sandbox.open("go");
  const held = await towline.settled();
  expect([statesOf(held.tasks[0]), held.fix]).toEqual([["ready", "passed"], "towline task release p/a"]);

  await towline.paste(held.fix);
  await sandbox.logged("judge");
  const stopped = await towline.ok("plan", "stop", "--now");
  expect(stopped.tasks[0]).toMatchObject({ status: "ready", reason: "the plan was stopped" });
  sandbox.open("judge");
  await towline.paste(stopped.fix);
  expect(statesOf(await towline.reaches("a", "delivered"))).toEqual(["passed", "picked"]);
});

test("archiving waits for running replicas, and after a cancelled plan removes their worktrees", async ({
  sandbox,
  repo,
  towline,
}) => {
  const pids = await begin(sandbox, repo, towline);
  expect((await towline.json("archive", "a", "--abandon")).error.message).toContain("p/a+1 has an attempt");
  expect((await towline.ok("plan", "cancel")).message).toContain("with 1 unfinished task");
  expect(pids.filter(isRunning)).toEqual([]);

  for (const _ of pids) await towline.paste((await towline.json("archive", "p", "--abandon")).error.fix);
  expect((await towline.ok("archive", "p", "--abandon")).tasks).toMatchObject([{ status: "archived", worktrees: [] }]);
  expect(await towline.task("a+2")).toMatchObject({ status: "archived", worktree: null });
});

test("a replica that is accepted is delivered as that", async ({ repo, towline }) => {
  await towline.runStuck(replicated(repo, { task: { checks: ["false"] } }));
  await towline.paste((await towline.json("task", "diff", "a")).error.fix);
  await towline.ok("task", "accept", "a+2");

  expect((await towline.reaches("a", "delivered")).verdict).toBe("accepted");
  await towline.paste((await towline.json("task", "open", "a", "--shell")).error.fix);
  expect(repo.show("HEAD", "a.txt")).toBe("two");
});
