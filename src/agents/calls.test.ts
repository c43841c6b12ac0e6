import { expect, test } from "vitest";
import { END, type Step, scripted, update } from "./acp/fixtures/scripted.ts";
import { ClaudeCalls } from "./claude/calls.ts";
import { parseMessage } from "./claude/messages.ts";
import { CodexCalls } from "./codex/calls.ts";
import { parseNotification } from "./codex/messages.ts";
import type { CallReports } from "./driver.ts";

// The scripted model makes one call in each response, and the real programs give every call a result.

function listener(): { host: CallReports; heard: string[] } {
  const heard: string[] = [];
  const host: CallReports = {
    callBegan: ({ id, by }) => heard.push(`${by ?? "main"} began ${id}`),
    callEnded: (id) => heard.push(`ended ${id}`),
    callDenied: (id) => heard.push(`denied ${id}`),
    callAwaited: (id) => heard.push(`awaited ${id}`),
    responseBegan: (by) => heard.push(`${by ?? "main"} responds`),
  };
  return { host, heard };
}

test("Claude Code's calls of one response are parallel, even with a subagent's between them", () => {
  const { host, heard } = listener();
  const calls = new ClaudeCalls(host);
  const uses = (response: string, id: string, by: string | null = null): object => ({
    type: "assistant",
    parent_tool_use_id: by,
    message: { id: response, content: [{ type: "tool_use", id, name: "Bash", input: {} }] },
  });

  for (const value of [uses("r1", "a"), uses("r2", "x", "a"), uses("r1", "b"), uses("r3", "c")]) {
    const message = parseMessage(value);
    if (message) calls.take(message);
  }

  expect(heard.join(", ")).toBe(
    "main responds, main began a, a responds, a began x, main began b, main responds, main began c",
  );
});

test("Codex's calls are parallel until their own thread reports its usage, and neither words nor a poll overtake them", () => {
  const { host, heard } = listener();
  const calls = new CodexCalls(host);
  const tell = (method: string, params: object): void => {
    const notification = parseNotification(method, params);
    if (notification) calls.take(notification);
  };
  const start = (id: string): void =>
    tell("item/started", { threadId: "main", item: { type: "commandExecution", id, command: "ls" } });
  const tokens = { inputTokens: 1, outputTokens: 1 };
  const meter = (threadId: string): void =>
    tell("thread/tokenUsage/updated", { threadId, tokenUsage: { total: tokens, last: tokens } });

  start("a");
  meter("subagent");
  start("b");
  meter("main");
  tell("item/started", { threadId: "main", item: { type: "agentMessage", text: "Still waiting." } });
  tell("item/commandExecution/terminalInteraction", { itemId: "a" });
  start("c");

  expect(heard.join(", ")).toBe("main began a, main began b, awaited a, main responds, main began c");
});

const call = (toolCallId: string, kind = "execute"): Step =>
  update("tool_call", { toolCallId, kind, title: "Run", status: "in_progress", rawInput: { command: toolCallId } });
const message = (messageId: string): Step =>
  update("agent_message_chunk", { messageId, content: { type: "text", text: "Next." } });

test.each<[string, Step[], string[]]>([
  ["parallel calls", [message("m1"), call("a"), message("m1"), call("b")], ["running", "running"]],
  ["a new message", [message("m1"), call("a"), message("m2")], ["overtaken"]],
  ["a subagent's message", [call("a", "think"), message("m2")], ["running"]],
  ["a refusal with no result", [call("a"), { ask: { toolCallId: "a" } }, message("m2")], ["denied"]],
])("what an ACP agent leaves open after %s", async (_, steps, states) => {
  const { host, result } = scripted({ "session/prompt": [[...steps, END]] }).start({ permissions: "ask" });

  expect(await result).toMatchObject({ outcome: "finished" });
  expect(host.pulse.open.map(({ state }) => state)).toEqual(states);
});

test("an ACP agent's progress, thoughts and late output are no activity", async () => {
  const ping = update("tool_call_update", { toolCallId: "a", status: "in_progress" });
  const thought = update("agent_thought_chunk", { content: { type: "text", text: "Hm." } });
  const done = update("tool_call_update", { toolCallId: "a", status: "completed" });
  const { host, result } = scripted({ "session/prompt": [[call("a"), ping, thought, done, ping, END]] }).start();

  await result;

  expect(host.journal.map(({ type }) => type)).toEqual(["pulse-began", "call-began", "call-ended"]);
});
