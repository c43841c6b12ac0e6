import { fileURLToPath } from "node:url";
import { greet, update } from "../../src/agents/acp/fixtures/scripted.ts";
import { shellWord } from "../../src/core/text.ts";
import type { Sandbox } from "./sandbox.ts";

const ACP_AGENT = fileURLToPath(new URL("../../src/agents/acp/fixtures/agent.mjs", import.meta.url));

/** Keeps the turn open until it is interrupted. */
export const HOLD = [{ wait: "session/cancel" }, { result: { stopReason: "cancelled" } }];

export const call = (toolCallId: string, status: string) =>
  update("tool_call", { toolCallId, kind: "execute", title: "Run", status, rawInput: { command: "make" } });

function play(sandbox: Sandbox, name: string, steps: object[]) {
  const script = { initialize: greet(), "session/new": [[{ result: { sessionId: "s1" } }]], "session/prompt": [steps] };
  return `node ${[ACP_AGENT, sandbox.write(`${name}.json`, JSON.stringify(script)), sandbox.path("heard")].map(shellWord).join(" ")}`;
}

const settings = (command: string) => ({
  agent: "mine",
  agents: { mine: { kind: "acp", command } },
  review: false,
  tasks: ["a"],
});

/** The settings for an ACP agent whose turn is `steps`. Its process goes on with the shell command `after`. */
export function acpAgent(sandbox: Sandbox, steps: object[], after = "") {
  return settings(sandbox.program("scripted", `${play(sandbox, "script", steps)}\n${after}`));
}

/** The same for one that does `steps`, or runs that shell command, until the signal `mended` is open. Then it does its task. */
export function faultyAgent(sandbox: Sandbox, steps: object[] | string) {
  const works = play(sandbox, "works", [call("w", "completed"), { result: { stopReason: "end_turn" } }]);
  const fault = typeof steps === "string" ? steps : `exec ${play(sandbox, "script", steps)}`;
  const isMended = `[ -e ${shellWord(sandbox.path("signals/mended.open"))} ]`;
  return settings(
    sandbox.program("scripted", `if ${isMended}; then touch "$TOWLINE_TASK.txt"; exec ${works}; fi\n${fault}`),
  );
}
