import { describe, expect, test } from "vitest";
import type { AgentSpec } from "../../src/core/definition.ts";
import { REVIEW_SCHEMA } from "../../src/core/review.ts";
import { approves, never, type Step } from "../support/model-server.ts";
import { until } from "../support/sandbox.ts";
import { driverRig, TOOLS, textsIn } from "./support/driver-rig.ts";
import { prepareOpenCode } from "./support/opencode.ts";

const OPENCODE: AgentSpec = { name: "opencode", kind: "acp", model: null, command: "opencode acp", preset: "opencode" };
const running = (text: string) => ({ label: expect.stringContaining(text), state: "running" });

describe.each(["claude", "codex", "opencode"] as const)("%s", (agent) => {
  const rig = () => (agent === "opencode" ? driverRig(OPENCODE, { prepare: prepareOpenCode }) : driverRig(agent));

  test("a call is open until its result, and the words after it are no activity", async () => {
    const { server, held, start } = await rig();
    server.script({}, [{ mcp: "shout", input: { text: "ahoy" } }, held.step, { say: "That was all." }]);
    const { host, result } = start({ tools: TOOLS });
    await held.begun();
    await until(() => host.pulse.calls === 2);
    expect(host.pulse.open).toMatchObject([running("touch held")]);

    held.release();

    expect(await result).toMatchObject({ outcome: "finished" });
    expect(host.pulse).toMatchObject({ calls: 2, open: [], repeated: null });
    expect(host.journal.slice(1).map(({ type }) => type)).toEqual([
      "call-began",
      "call-ended",
      "call-began",
      "call-ended",
    ]);
  });

  test.each(["interrupt", "SIGKILL"] as const)("%s leaves the call unfinished", async (how) => {
    const { server, held, start } = await rig();
    server.script({}, [held.step]);
    const { host, result } = start();
    await held.begun();
    await until(() => host.pulse.calls === 1);

    if (how === "interrupt") host.interrupt();
    else host.kill(how);

    await result;
    expect(host.pulse.open).toMatchObject([running("touch held")]);
  });

  test("a refused call is denied until its result comes", async () => {
    const { server, start } = await rig();
    server.script({}, [{ run: "touch asked" }]);

    const { host, result } = start({ permissions: "ask" });

    await result;
    expect(host.states).toEqual(["denied"]);
    expect(host.pulse).toMatchObject({ calls: 1, open: [] });
  });

  test.each([
    ["ls", { label: expect.stringContaining("ls"), count: 3 }],
    ["echo more >> notes", null],
  ])("three times %j repeats only if it changes nothing", async (run, repeated) => {
    const { server, start } = await rig();
    const step = async () => {
      // A model is slower than a look at the worktree. This one would not be.
      await host.settled;
      return { run };
    };
    server.script({}, [step, step, step]);

    const { host, result } = start();

    await result;
    expect(host.pulse).toMatchObject({ calls: 3, repeated });
  });

  test("a reviewer's calls count too", async () => {
    const { server, start } = await rig();
    server.script({}, [{ run: "git log" }, approves()]);

    const { host, result } = start({ review: { schema: REVIEW_SCHEMA } });

    expect(await result).toMatchObject({ outcome: "finished" });
    expect(host.journal[1]).toMatchObject({ type: "call-began", label: expect.stringContaining("git log") });
    expect(host.pulse.open).toEqual([]);
  });
});

test("the calls of a Claude Code subagent do not overtake the call that it runs in", async () => {
  const { server, held, start } = await driverRig("claude");
  const prompt = "# Task plan/part, attempt 1 (work)";
  server.script({ task: "a" }, [{ tool: "Agent", input: { description: "Do a part", prompt } }, never]);
  server.script({ task: "part" }, [{ run: "true" }, held.step]);
  const { host } = start({ linger: true });

  await until(() => host.pulse.calls === 3);

  expect(host.pulse.open).toMatchObject([running("Do a part"), running("touch held")]);
  host.kill("SIGKILL");
});

test("a command that Codex leaves running is overtaken by its next call, until it is polled", async () => {
  const { server, held, start } = await driverRig("codex");
  const leave = { tool: "exec_command", input: { cmd: held.step.run, yield_time_ms: 250 } };
  const poll: Step = (request) => {
    const id = Number(/"session_id":(\d+)/.exec(textsIn(request))?.[1]);
    return { tool: "write_stdin", input: { session_id: id, chars: "", yield_time_ms: 250 } };
  };
  server.script({}, [leave, { run: "ls" }, poll]);

  const { host, result } = start();

  expect(await result).toMatchObject({ outcome: "finished" });
  expect(host.states).toEqual(["overtaken", "running"]);
  expect(host.pulse).toMatchObject({ calls: 2, open: [running("touch held")] });
});
