import { expect, test } from "vitest";
import { acpRig } from "../../../test/real/support/acp-rig.ts";
import { END, greet, say, scripted, update } from "./fixtures/scripted.ts";

const LOADS = greet({ agentCapabilities: { loadSession: true } });
const RESUMES = greet({ agentCapabilities: { loadSession: true, sessionCapabilities: { resume: {} } } });
const text = (words) => [{ type: "content", content: { type: "text", text: words } }];
const refuse = (code, message, data?) => [[{ error: { code, message, data } }]];

test("pieces become whole lines, and what is not understood is passed over", async () => {
  const { start } = scripted({
    "session/prompt": [
      [
        { print: "A wrapper's banner" },
        { print: '{"level":"info"}' },
        say("Let me "),
        update("from_a_later_version"),
        say("look."),
        update("tool_call", { toolCallId: "1", title: "Terminal", kind: "execute", status: "pending", rawInput: {} }),
        update("tool_call_update", { toolCallId: "1", rawInput: { command: "npm test" } }),
        update("tool_call_update", { toolCallId: "1", content: text("1 failed") }),
        update("tool_call_update", { toolCallId: "1", status: "failed" }),
        update("tool_call_update", { toolCallId: "1", status: "failed" }),
        { ...say("A subagent's words."), session: "s2" },
        say("\x1b[31mFixed."),
        END,
      ],
    ],
  });
  const { host, result } = start();
  expect(await result).toEqual({ outcome: "finished", summary: "Fixed." });
  expect(host.text).toBe("Let me look.\n> Shell: npm test\n  1 failed\n  (failed)\nFixed.\n");
  expect(host).toMatchObject({ sessionId: "s1", activities: ["Shell: npm test"] });
});

test("a resumed session gets the tool server again", async () => {
  const { start, methods, paramsOf, worktree } = scripted({ initialize: RESUMES });
  const tools = { name: "towline", command: "node", args: ["tools.js"] };
  expect(await start({ resume: "s1", tools }).result).toMatchObject({ outcome: "finished" });
  expect(methods()).toEqual(["initialize", "session/resume", "session/prompt"]);
  expect(paramsOf("session/resume")).toEqual([{ sessionId: "s1", cwd: worktree, mcpServers: [{ ...tools, env: [] }] }]);
});

test("a loaded session's replay is neither recorded nor taken for a receipt", async () => {
  const cost = update("usage_update", { used: 1, size: 2, cost: { amount: 1, currency: "USD" } });
  const { start } = scripted({
    initialize: LOADS,
    "session/load": [[say("Old request", "user"), say("Old reply"), cost, { result: null }]],
    "session/prompt": [[{ exit: 1 }]],
  });
  const { host, result } = start({ resume: "s1" });
  expect(await result).toMatchObject({ outcome: "died" });
  expect(host).toMatchObject({ mail: ["sending packet"], deltas: [], text: expect.not.stringContaining("Old") });
});

test.for([
  ["it has no way to", {}, { outcome: "unresumable" }],
  ["it is gone", { initialize: LOADS, "session/load": refuse(-32002, "Not found") }, { outcome: "unresumable" }],
  [
    "another process holds it",
    { initialize: RESUMES, "session/resume": refuse(-32603, "Internal error", { details: "has an active writer" }) },
    { outcome: "errored", message: "Internal error: has an active writer" },
  ],
  [
    "the login has lapsed",
    { initialize: RESUMES, "session/resume": refuse(-32000, "Authentication required") },
    { outcome: "errored", provider: { class: "credentials" } },
  ],
])("nothing is sent to a session that is not resumed because %s", async ([, script, expected]) => {
  const { host, result } = scripted(script).start({ resume: "s1" });
  expect(await result).toMatchObject(expected);
  expect(host.mail).toEqual([]);
});

test("a model is chosen in whichever way the agent offers, and never left to chance", async () => {
  const offering = (offer) => scripted({ "session/new": [[{ result: { sessionId: "s1", ...offer } }]] });
  const current = offering({ configOptions: [{ id: "llm", category: "model", currentValue: "small" }] });
  await current.start({ model: "big" }).result;
  expect(current.paramsOf("session/set_config_option")).toEqual([{ sessionId: "s1", configId: "llm", value: "big" }]);

  const older = offering({ models: { currentModelId: "small" } });
  await older.start({ model: "big" }).result;
  expect(older.paramsOf("session/set_model")).toEqual([{ sessionId: "s1", modelId: "big" }]);

  const none = offering({});
  expect(await none.start({ model: "big" }).result).toMatchObject({ message: expect.stringContaining("no choice") });
  expect(none.methods()).not.toContain("session/prompt");
});

test("reading back finds marks in the user's words alone, also across chunks", async () => {
  const replay = [say("Go [m", "user"), say("1]", "user"), say("I saw [m2]"), { result: {} }];
  const { readBack, methods } = scripted({ initialize: RESUMES, "session/load": [replay] });
  expect(await readBack("s1", ["[m1]", "[m2]"])).toEqual(["[m1]"]);
  expect(methods()).toEqual(["initialize", "session/load"]);
});

test.for([
  ["cannot load", {}],
  ["replays nothing", { initialize: LOADS }],
  ["refuses", { initialize: LOADS, "session/load": refuse(-32002, "Not found") }],
  ["dies halfway", { initialize: LOADS, "session/load": [[say("First", "user"), { exit: 1 }]] }],
])("reading back cannot tell when the agent %s", async ([, script]) => {
  expect(await scripted(script).readBack("s1", ["[m1]"])).toBeNull();
});

test("an agent that exits right after its answer has finished", async () => {
  const words = Array.from({ length: 500 }, () => say("a"));
  const { result } = scripted({ "session/prompt": [[...words, END, { exit: 0 }]] }).start();
  expect(await result).toEqual({ outcome: "finished", summary: "a".repeat(500) });
});

test("a missing program and another protocol version are no failure of a provider", async () => {
  const missing = acpRig({ command: "./no-such-agent --acp", preset: null }, () => ({ PATH: process.env.PATH }));
  expect(await missing.start().result).toEqual({
    outcome: "errored",
    message: expect.stringContaining("no-such-agent"),
  });
  expect(await scripted({ initialize: greet({ protocolVersion: 2 }) }).start().result).toEqual({
    outcome: "errored",
    message: 'The ACP agent "mine" does not speak version 1 of ACP.',
  });
});
