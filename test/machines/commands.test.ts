import { existsSync } from "node:fs";
import { findings } from "../report/case.ts";
import { NatsServer, test } from "../support/nats.ts";
import { expect, kill, until, WRITES_OWN_FILE } from "../support/scenario.ts";
import type { Towline } from "../support/towline.ts";

const joinedIn = async (towline: Towline) => (await towline.ok("machine", "list", "--joined")).machines;
const said = async (towline: Towline, command: string) => (await towline.exec(...command.split(" "))).output;

test("a home with no joined machine lists itself, and names no machine elsewhere", async ({
  sandbox,
  repo,
  towline,
}) => {
  expect((await towline.ok("machine", "list")).machines).toMatchObject([
    { name: "local", state: "live", slots: null, running: 0 },
  ]);
  expect(existsSync(sandbox.path("home/towline.db"))).toBe(false);
  expect(await towline.json("machine", "drain", "mini")).toMatchObject({ error: { code: "not_found" } });
  expect(await towline.json("machine", "drain", "local")).toMatchObject({ code: 2 });
  await towline.run(repo.plan({ checks: ["true"], tasks: ["a"] }));
  for (const command of ["task show a", "task logs a", "plan show p", "session list", "session show a", "usage"])
    expect(await said(towline, command)).not.toMatch(/local|machine/);
  expect(await said(towline, "doctor")).not.toMatch(/ nats /);
});

test("machines are listed before any controller has run, and as unknown with the server down", async ({
  sandbox,
  repo,
  towline,
  cluster,
}) => {
  sandbox.program("codex", "echo codex-cli 1.2.3");
  await cluster.join("mini", { flags: ["--label", "gpu", "--slots", "2"] });
  const agents = [{ name: "codex", version: "1.2.3" }];
  expect((await towline.ok("machine", "list")).machines).toMatchObject([
    { name: "local", slots: 0, agents },
    {
      name: "mini",
      state: "live",
      slots: 2,
      running: 0,
      labels: ["gpu"],
      agents,
      limits: [{ windows: [] }],
      lastContact: expect.any(Number),
    },
  ]);
  expect(await towline.controllerPid()).toBeNull();

  await towline.run(repo.plan({ run: `${sandbox.log("began")}; ${sandbox.gate("go")}`, tasks: ["a"] }), "--detach");
  await sandbox.logged("began");
  expect(await said(towline, "machine list")).toMatch(
    /mini +live +1\/2 +0\/2 +gpu .*codex 1\.2\.3[\s\S]*limits +unknown/,
  );
  await towline.ok("controller", "stop");
  await cluster.server.kill();
  expect(await joinedIn(towline)).toMatchObject([{ state: "silent", slots: 2, running: 1, agents }]);
  expect(await said(towline, "machine list")).toMatch(/as last stored[\s\S]*mini +silent +1\?\/2/);
});

test("a drained machine finishes its work and takes no more, until that is undone", async ({
  sandbox,
  repo,
  towline,
  cluster,
}) => {
  await cluster.join("mini", { flags: ["--slots", "1"] });
  const run = `${sandbox.log("began")}; ${sandbox.gate("go")}; ${WRITES_OWN_FILE}`;
  await towline.run(repo.plan({ run, tasks: ["a", "b"] }), "--detach");
  await sandbox.logged("began");
  await until(async () => (await towline.task("b")).reason === "waits for a machine that can take it, and has a slot");
  expect(await towline.ok("machine", "drain", "Mini")).toMatchObject({ draining: true, running: ["p/a"] });
  expect(await joinedIn(towline)).toMatchObject([{ draining: true, running: 1 }]);
  sandbox.open("go");
  expect((await towline.reaches("b", "blocked")).reason).toContain("mini is draining");
  await until(async () => (await towline.task("a")).head);
  expect(sandbox.lines("began")).toEqual(["a"]);
  await towline.ok("controller", "stop");
  await towline.ok("machine", "drain", "mini", "--undo");
  await towline.reaches("b", "delivered");
  await towline.reaches("a", "delivered");
});

test("a machine that only the roll knows can be drained", async ({ repo, towline, cluster }) => {
  await Promise.all([cluster.join("mini"), cluster.join("rack")]);
  expect((await towline.json("machine", "drain", "mani")).error.message).toMatch(/mini.*rack/);
  expect((await towline.ok("machine", "drain", "mini")).message).toBe(
    "mini takes no new work. Nothing is running there.",
  );
  const { tasks } = await towline.run(repo.plan({ tasks: ["a", "b"] }));
  expect(tasks).toMatchObject([{ machine: "rack" }, { machine: "rack" }]);
});

test("whatever shows work names its machine", async ({ repo, towline, cluster }) => {
  await cluster.join("mini");
  const { output } = await towline.exec("run", repo.plan({ checks: ["echo checked"], tasks: ["a"] }));
  expect(output).toContain("attempt 1 (work) with script on mini");
  const machine = "mini";
  expect(await towline.task("a")).toMatchObject({ machine, attempts: [{ machine }], evidence: { machine } });
  expect(await findings(towline)).toMatchObject([{ kind: "delivered", machine }]);
  const shown = {
    "task show a": /machine +mini[\s\S]*script on mini[\s\S]*Checks on mini/,
    "task logs a": /transcript on mini[\s\S]*check on mini/,
    "session list": /script on mini/,
    "session show a": /machine +mini/,
    "plan show p": /a +delivered +on mini/,
    "plan show p --timeline": /Work \(script\) on mini/,
    "usage --by machine": /By machine\n +mini +1 /,
    usage: /By machine/,
    report: /script on mini/,
  };
  for (const [command, pattern] of Object.entries(shown))
    expect.soft(await said(towline, command), command).toMatch(pattern);
});

test("no command takes a joined machine's path for one on this machine", async ({
  sandbox,
  repo,
  towline,
  cluster,
}) => {
  await cluster.join("mini");
  const run = `${sandbox.log("began")}; ${sandbox.gate("go")}; ${WRITES_OWN_FILE}`;
  await towline.run(repo.plan({ run, repairs: 0, checks: ["test ! -f a.txt"], tasks: ["a"] }), "--detach");
  await sandbox.logged("began");
  const { worktree, joinedWorktree } = await towline.task("a");
  expect({ worktree, joinedWorktree }).toMatchObject({ worktree: null, joinedWorktree: { machine: "mini" } });
  const { path } = joinedWorktree;
  expect((await towline.json("task", "diff", "a")).error.fix).toBe("towline task show p/a");
  expect(await said(towline, "task cancel a --dry-run")).toContain(`${path} on mini stays`);
  const { error } = await towline.json("task", "open", "a", "--shell");
  expect(error.message).toContain("has its worktree on mini");
  await towline.paste(error.fix);
  sandbox.open("go");
  await towline.reaches("a", "blocked");

  // Both machines have one disk here, so a command that looked would find these.
  repo.git("-C", path, "commit", "--allow-empty", "--message", "By hand");
  sandbox.write(`${path}/notes.txt`, "Mine");
  await towline.exec("task", "reconcile", "a");
  expect(await towline.task("a")).toMatchObject({ status: "blocked", attempts: [{}] });
  await towline.ok("task", "accept", "a");
  expect((await towline.json("task", "open", "a", "--shell")).error.fix).toMatch(/switch towline\/p\/a$/);
  expect((await towline.ok("archive", "p", "--abandon", "--dry-run")).message).toContain(
    `It would remove ${path} on mini`,
  );
  const kept = (await towline.json("archive", "p", "--abandon")).error;
  expect(kept.message).toContain(`had to be kept, ${path} on mini`);
  repo.git("-C", path, "clean", "--force");
  repo.git("-C", path, "reset", "--hard", "HEAD~");
  await towline.paste(kept.fix);
  expect(existsSync(path)).toBe(false);
});

test("a process that may be the last writer is named with its machine", async ({ sandbox, repo, towline, cluster }) => {
  await cluster.join("mini");
  await towline.runStuck(repo.plan({ run: `test -e ${sandbox.path("mended")} && touch a`, repairs: 0, tasks: ["a"] }));
  const { path } = (await towline.task("a")).joinedWorktree;
  const { child } = towline.with({ cwd: path }).spawn("sleep", ["600"]);
  await towline.ok("task", "retry", "a");
  await until(async () => (await towline.task("a")).reason?.includes(`in ${path} on mini may be the last writer`), 250);
  await kill(child.pid);
});

test("doctor tells of a server that is down, or has no JetStream", async ({ sandbox, towline, cluster }) => {
  const nats = async () => (await towline.json("doctor")).data.checks.find(({ name }) => name === "nats");
  expect(await nats()).toMatchObject({ status: "ok" });
  await cluster.server.kill();
  expect(await nats()).toMatchObject({ status: "failed", detail: expect.stringContaining("cannot be used") });
  cluster.configure({ url: (await new NatsServer(sandbox, []).start()).url });
  expect(await nats()).toMatchObject({ status: "warning", detail: expect.stringContaining("--jetstream") });
});
