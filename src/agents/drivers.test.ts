import { PassThrough } from "node:stream";
import { describe, expect, test, vi } from "vitest";
import type { AgentSpec, NativeKind } from "../core/definition.ts";
import type { AgentProcess, TurnHost } from "./driver.ts";
import { driverFor } from "./drivers.ts";

// What the real programs do is tested in test/real. These are the cases that they cannot be made to show.

const TURN = {
  worktree: "/worktree",
  environment: {},
  packet: "The packet",
  counters: null,
  tools: null,
  costLimit: null,
};

async function runTurn(agent: AgentSpec, host: TurnHost, resume: string | null = null) {
  return (await driverFor(agent)).run({ ...TURN, agent, resume, permissions: "workspace", network: false }, host);
}

function hostWith(overrides: Partial<TurnHost>): TurnHost {
  const told = { session: vi.fn(), activity: vi.fn(), transcript: vi.fn(), usage: vi.fn(), limits: vi.fn() };
  const mail = { sending: vi.fn(), received: vi.fn(), controls: vi.fn() };
  const calls = {
    callBegan: vi.fn(),
    callEnded: vi.fn(),
    callDenied: vi.fn(),
    callAwaited: vi.fn(),
    responseBegan: vi.fn(),
  };
  const permit = () => Promise.reject(new Error("Nobody can be asked."));
  return { spawn: vi.fn(), shell: vi.fn(), permit, ...told, ...mail, ...calls, ...overrides };
}

/** Starts a turn in which the test plays the agent. */
function play(kind: NativeKind, resume: string | null = null) {
  const stdin = new PassThrough({ objectMode: true });
  const stdout = new PassThrough();
  const lines = stdin[Symbol.asyncIterator]();
  let exit: (value: Awaited<AgentProcess["exited"]>) => void = () => {};
  const exited: AgentProcess["exited"] = new Promise((resolve) => {
    exit = resolve;
  });
  const host = hostWith({ spawn: async () => ({ stdin, stdout, exited }) });
  const result = runTurn({ name: kind, kind, model: null, command: null }, host, resume);
  const hear = async () => JSON.parse((await lines.next()).value);
  const say = (...messages: unknown[]) => stdout.write(messages.map((one) => `${JSON.stringify(one)}\n`).join(""));
  return { host, stdout, result, hear, say, exit };
}

describe("command", () => {
  const run = (shell: TurnHost["shell"]) =>
    runTurn({ name: "c", kind: "command", command: "./work" }, hostWith({ shell }));

  test("gets the packet, and its summary is the end of its output", async () => {
    const shell = vi.fn(async () => ({ exitCode: 0, output: `${"noise\n".repeat(1_000)}All done.\n` }));
    expect(await run(shell)).toEqual({ outcome: "finished", summary: expect.stringMatching(/^….{1990}All done.$/s) });
    expect(shell).toHaveBeenCalledWith("./work", "The packet");
  });

  test.each([
    [1, { outcome: "exited", exitCode: 1, output: "why" }],
    [137, { outcome: "died" }],
    [143, { outcome: "died" }],
  ])("exit code %i", async (exitCode, expected) => {
    expect(await run(async () => ({ exitCode, output: "why" }))).toMatchObject(expected);
  });
});

describe.each(["claude", "codex"] as const)("%s", (kind) => {
  test("a program that cannot start is an error", async () => {
    const host = hostWith({ spawn: (program) => Promise.reject(new Error(`spawn ${program} ENOENT`)) });
    const result = await runTurn({ name: kind, kind, model: null, command: "/my/agent" }, host);
    expect(result).toMatchObject({ outcome: "errored", message: expect.stringContaining("/my/agent ENOENT") });
  });

  test("an exit before the turn shows stderr, even while a child holds stdout open", async () => {
    const { hear, exit, result } = play(kind);
    await hear();
    exit({ code: 2, signal: null, stderr: "\x1b[31munknown option\x1b[0m\n" });
    expect(await result).toMatchObject({
      outcome: "errored",
      message: expect.stringMatching(/code 2.*\nunknown option$/),
    });
  });

  test("a program that closes its output and lives on is not waited for", async () => {
    const { hear, stdout, result } = play(kind);
    await hear();
    stdout.end();
    expect(await result).toMatchObject({ outcome: "errored", message: expect.stringContaining("closed its output") });
  });
});

describe("claude", () => {
  async function begun() {
    const agent = play("claude");
    const { uuid } = await agent.hear();
    agent.say({ type: "system", subtype: "init", session_id: "s" });
    return { ...agent, uuid };
  }

  test("noise, unknown messages and other turns' results are passed over", async () => {
    const { say, stdout, uuid, result } = await begun();
    stdout.write("A banner\n");
    say(null, 7, { type: "novel" }, { type: "assistant", message: { content: [{ type: "novel" }] } });
    say({ type: "result", result: "Unrequested" }, { type: "result", result: "Other", user_message_uuids: ["other"] });
    say({ type: "result", result: "Ours", errors: 5, user_message_uuids: ["other", uuid] });
    expect(await result).toMatchObject({ outcome: "finished", summary: "Ours" });
  });

  test("a result that is read only after the exit still counts", async () => {
    const { say, exit, uuid, result } = await begun();
    exit({ code: 0, signal: null, stderr: "" });
    setImmediate(() => say({ type: "result", result: "Late", user_message_uuids: [uuid] }));
    expect(await result).toMatchObject({ outcome: "finished", summary: "Late" });
  });

  test("every control request is answered, and one that cannot be put to the user is denied", async () => {
    const { say, hear } = await begun();
    say({ type: "control_request", request_id: "1", request: { subtype: "can_use_tool", tool_name: "WebFetch" } });
    say({ type: "control_request", request_id: "2", request: { subtype: "novel" } });
    expect(await hear()).toMatchObject({ response: { request_id: "2", subtype: "error" } });
    expect(await hear()).toMatchObject({ response: { request_id: "1", response: { behavior: "deny" } } });
  });

  test("totals are not counted in a resumed session that will not say where they began", async () => {
    const { say, hear, host, result } = play("claude", "s");
    say({ type: "control_response", response: { subtype: "error", request_id: (await hear()).request_id } });
    const { uuid } = await hear();
    say({ type: "result", user_message_uuids: [uuid], modelUsage: { m: { inputTokens: 900, costUSD: 9 } } });
    expect(await result).toMatchObject({ outcome: "finished", counted: { tokens: false, cost: false } });
    expect(host.usage).not.toHaveBeenCalled();
  });
});

describe("codex", () => {
  const ended = (threadId: string, id: string, status: string) => ({
    method: "turn/completed",
    params: { threadId, turn: { id, status } },
  });
  const said = (threadId: string, text: string) => ({
    method: "item/completed",
    params: { threadId, item: { type: "agentMessage", text } },
  });

  async function begun() {
    const agent = play("codex");
    agent.say({ id: (await agent.hear()).id, result: {} });
    await agent.hear();
    agent.say({ id: (await agent.hear()).id, error: { message: "This version cannot read its settings out." } });
    agent.say({ id: (await agent.hear()).id, result: { thread: { id: "ours" } } });
    return { ...agent, accepted: { id: (await agent.hear()).id, result: { turn: { id: "turn" } } } };
  }

  test("only our turn on our thread counts, even when all comes in one read", async () => {
    const { say, accepted, result } = await begun();
    say(
      ended("ours", "earlier", "interrupted"),
      accepted,
      said("ours", "Ours"),
      said("subagent", "Not ours"),
      ended("subagent", "other", "failed"),
      ended("ours", "turn", "completed"),
    );
    expect(await result).toMatchObject({ outcome: "finished", summary: "Ours" });
  });

  test("every request is answered, and one that cannot be put to the user is denied", async () => {
    const { say, hear } = await begun();
    say({ id: 0, method: "item/commandExecution/requestApproval", params: {} }, { id: "x", method: "novel" });
    expect(await hear()).toMatchObject({ id: "x", error: { code: -32601 } });
    expect(await hear()).toEqual({ id: 0, result: { decision: "decline" } });
  });

  test.each(["refused", "lost", "only stored"])("a steer that is %s as the turn ends opens another", async (fate) => {
    const { say, hear, accepted, host, result } = await begun();
    say(accepted);
    const [controls] = await vi.waitUntil(() => vi.mocked(host.controls).mock.lastCall);
    controls.steer("m", "Late");
    const { id, params } = await hear();
    const item = { type: "userMessage", clientId: params.clientUserMessageId };
    const echo = { method: "item/completed", params: { threadId: "ours", item } };
    const stored = fate === "only stored";

    say(
      ...(stored ? [echo] : []),
      ended("ours", "turn", "completed"),
      fate === "refused" ? { id, error: {} } : { id, result: {} },
    );

    const next = await hear();
    expect(next).toMatchObject({ method: "turn/start", params: { input: stored ? [] : params.input } });
    say({ id: next.id, result: { turn: { id: "next" } } }, ...(stored ? [] : [echo]));
    say(said("ours", "Answered"), ended("ours", "next", "completed"));
    expect(await result).toMatchObject({ outcome: "finished", summary: "Answered" });
    expect(vi.mocked(host.received).mock.calls).toEqual([["m"]]);
  });

  test("long output is cut to its two ends, with a mark", async () => {
    const { say, accepted, host, result } = await begun();
    const aggregatedOutput = Array.from({ length: 100 }, (_, index) => `line ${index + 1}\n`).join("");
    const item = { type: "commandExecution", command: "count", exitCode: 1, aggregatedOutput };
    say(accepted, { method: "item/completed", params: { threadId: "ours", item } }, ended("ours", "turn", "completed"));
    await result;
    expect(host.transcript).toHaveBeenCalledWith(expect.stringMatching(/line 8\n.*84 lines cut.*\n {2}line 93\n/));
  });
});
