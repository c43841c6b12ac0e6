import { pulses } from "../support/pulses.ts";
import { expect, until } from "../support/scenario.ts";
import { test } from "./support/installed.ts";

test.for(["claude", "codex", "opencode"])(
  "the store has the call that %s was in when it was interrupted, and why it went",
  async (agent, { sandbox, repo, server, towline }) => {
    server.script({}, [{ run: "ls" }, { run: "tail -f /dev/null" }]);
    await towline.run(repo.plan({ agent, tasks: ["a"] }), "--detach", "--yes");
    await until(() => pulses(sandbox)[0]?.calls === 2);

    await towline.ok("session", "interrupt", "a");

    expect(pulses(sandbox)).toMatchObject([
      { calls: 2, open: [{ label: expect.stringContaining("tail -f") }], exit: { killed: "interrupted" } },
    ]);
  },
);

test("a parked agent that has to be ended keeps that reason, though it exits with 0", async ({
  sandbox,
  repo,
  server,
  towline,
}) => {
  const command = sandbox.program("lingers", `trap "exit 0" TERM; claude "$@"; ${sandbox.gate("never")}`);
  server.script({}, [{ mcp: "park", input: { awaits: "access to staging" } }]);

  await towline.runStuck(
    repo.plan({ agent: "slow", agents: { slow: { kind: "claude", command } }, tasks: ["a"] }),
    "--yes",
  );

  expect(pulses(sandbox)).toMatchObject([{ open: [], exit: { code: 0, killed: "parked and lingering" } }]);
});
