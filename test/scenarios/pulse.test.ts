import { END, say } from "../../src/agents/acp/fixtures/scripted.ts";
import { acpAgent, call } from "../support/acp-agent.ts";
import { pulses } from "../support/pulses.ts";
import { expect, kill, test, until } from "../support/scenario.ts";

const RUNNING = [{ state: "running" }];

test("a command is one open call, new output is activity, and its exit is kept", async ({ sandbox, repo, towline }) => {
  const steps = ["echo row 1", sandbox.gate("more"), "echo row 2", sandbox.gate("end"), "echo used $MY_TOKEN; exit 3"];
  const plan = repo.plan({ repairs: 0, run: `: hunter2-secret; ${steps.join("\n")}`, tasks: ["a"] });
  await towline.with({ env: { MY_TOKEN: "hunter2-secret" } }).run(plan, "--detach");
  const activeAfter = (time?: number) =>
    until(() =>
      pulses(sandbox).find(({ lastActiveAt, open }) => open[0] && lastActiveAt > (time ?? open[0].startedAt)),
    );

  const first = await activeAfter();
  expect(first).toMatchObject({ calls: 1, open: RUNNING, exit: null });
  expect(first.open[0].label).toMatch(/^: \[redacted\]; echo row 1 until .{80,}…$/);
  sandbox.open("more");
  await activeAfter(first.lastActiveAt);
  sandbox.open("end");
  await towline.reaches("a", "blocked");

  expect(pulses(sandbox)).toMatchObject([
    { calls: 1, open: [], exit: { code: 3, signal: null, lastLine: "used [redacted]", killed: null } },
  ]);
});

test.for([
  ["interrupt", "interrupted"],
  ["stop", "stopped"],
])(
  "after session %s, the call is unfinished and the reason kept",
  async ([command, killed], { sandbox, repo, towline }) => {
    const run = `trap "exit 0" TERM; ${sandbox.log("started")}; ${sandbox.gate("never")}`;
    await towline.run(repo.plan({ run, tasks: ["a"] }), "--detach");
    await sandbox.logged("started");

    await towline.ok("session", command, "a");

    expect(pulses(sandbox)).toMatchObject([{ open: RUNNING, exit: { killed } }]);
  },
);

test("a timeout is given as the reason", async ({ sandbox, repo, towline }) => {
  await towline.runStuck(repo.plan({ repairs: 0, timeout: "1s", run: sandbox.gate("never"), tasks: ["a"] }));

  expect(pulses(sandbox)).toMatchObject([{ open: RUNNING, exit: { killed: "timed out" } }]);
});

test("no exit is made up for the agent of a lost host", async ({ sandbox, repo, towline }) => {
  const run = `[ $TOWLINE_ATTEMPT != 1 ] || { ${sandbox.log("started")}; ${sandbox.gate("never")}; }; touch done`;
  await towline.run(repo.plan({ run, tasks: ["a"] }), "--detach");
  await sandbox.logged("started");

  await kill(...towline.hostPids());
  await towline.reaches("a", "delivered");

  expect(pulses(sandbox)).toMatchObject([
    { open: RUNNING, exit: null },
    { open: [], exit: { code: 0, killed: null } },
  ]);
});

test("a reviewer has a pulse of its own", async ({ sandbox, repo, towline }) => {
  const agents = { critic: { kind: "command", command: `echo reading; ${sandbox.gate("never")}` } };
  await towline.run(repo.plan({ agents, reviewer: "critic", tasks: [{ id: "a", acceptance: ["Done"] }] }), "--detach");

  const { open } = await until(() => pulses(sandbox).find((pulse, index) => index === 1 && pulse.calls === 1));

  expect(open).toMatchObject([{ label: expect.stringContaining("echo reading"), state: "running" }]);
});

test("an agent that is interrupted and exits with 0 was still made to go", async ({ sandbox, repo, towline }) => {
  const loop = [call("1", "completed"), call("2", "completed"), call("3", "in_progress")];
  const cancelled = [{ wait: "session/cancel" }, call("3", "failed"), { result: { stopReason: "cancelled" } }];
  await towline.run(repo.plan(acpAgent(sandbox, [...loop, ...cancelled])), "--detach", "--yes");
  await until(() => pulses(sandbox)[0]?.repeated);

  await towline.ok("session", "interrupt", "a");

  expect(pulses(sandbox)).toMatchObject([
    { calls: 3, open: RUNNING, repeated: { label: "Shell: make", count: 2 }, exit: { code: 0, killed: "interrupted" } },
  ]);
});

test("to end an agent that stays on after its turn is ordinary", async ({ sandbox, repo, towline }) => {
  const after = `echo A warning >&2; ${sandbox.gate("never")}`;
  await towline.run(repo.plan(acpAgent(sandbox, [say("Done."), END], after)), "--detach", "--yes");

  const exit = await until(() => pulses(sandbox)[0]?.exit);

  expect(exit).toMatchObject({ signal: "SIGTERM", lastLine: "Done.", killed: null });
});

test("an agent that fails by itself has the end of its stderr as its last line", async ({ sandbox, repo, towline }) => {
  const steps = [say("Working."), call("1", "in_progress"), { exit: 0 }];
  await towline.run(repo.plan(acpAgent(sandbox, steps, "echo Out of memory >&2; exit 7")), "--detach", "--yes");

  const pulse = await until(() => pulses(sandbox).find(({ exit }) => exit));

  expect(pulse).toMatchObject({ open: RUNNING, exit: { code: 7, lastLine: "Out of memory", killed: null } });
});
