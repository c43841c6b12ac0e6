import { randomUUID } from "node:crypto";
import type { AgentSpec, NativeKind } from "../../core/definition.ts";
import { type Connection, connect, type Launch } from "../connection.ts";
import type { Driver, Turn, TurnHost, TurnResult } from "../driver.ts";
import { transcriptFor } from "../transcript.ts";
import { type ClaudeResult, type ControlRequest, parseMessage } from "./messages.ts";
import { narrate } from "./narrate.ts";

type Agent = AgentSpec & { kind: NativeKind };

function launchOf({ agent, resume }: Turn<Agent>): Launch {
  return {
    product: "Claude Code",
    program: agent.command ?? "claude",
    args: [
      ...["-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"],
      "--replay-user-messages",
      ...(resume === null ? ["--session-id", randomUUID()] : ["--resume", resume]),
      ...(agent.model === null ? [] : ["--model", agent.model]),
      // Not bypassPermissions: that is refused as root, and would grant more than edits and commands.
      ...["--permission-mode", "acceptEdits", "--allowedTools", "Bash"],
    ],
    env: {
      // Otherwise the model ends its turn to wait for a subagent or command, which then ends with the process.
      CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
      // Otherwise the session is saved on a timer, and a kill can lose one that the host has been told of.
      CLAUDE_CODE_EAGER_FLUSH: "1",
    },
  };
}

/** Claude Code waits for an answer to each control request, and nobody is there to give one. */
function refusal({ request_id, request }: ControlRequest): object {
  const reason = "Nobody can answer this during an unattended run. Go on without it.";
  const response =
    request?.subtype === "can_use_tool"
      ? { subtype: "success", request_id, response: { behavior: "deny", message: reason } }
      : { subtype: "error", request_id, error: reason };
  return { type: "control_response", response };
}

function failureOf({ result, errors, terminal_reason }: ClaudeResult): string {
  return result || errors.join("\n") || `Claude Code ended its turn: ${terminal_reason ?? "no reason given"}`;
}

function resultOf(result: ClaudeResult): TurnResult {
  if (result.terminal_reason?.startsWith("aborted"))
    return { outcome: "died", message: "Claude Code was interrupted." };
  if (result.is_error) return { outcome: "errored", message: failureOf(result) };
  return { outcome: "finished", summary: result.result ?? "" };
}

function talk(connection: Connection, turn: Turn<Agent>, host: TurnHost): Promise<TurnResult> {
  const transcript = transcriptFor(host, turn.worktree);
  const packetId = randomUUID();
  let session: string | undefined;
  let sessionReported = false;
  let packetEchoed = false;

  const reportSession = (): void => {
    if (session === undefined || sessionReported) return;
    sessionReported = true;
    host.session(session);
  };

  const conclude = (result: ClaudeResult): TurnResult | undefined => {
    if (session === undefined && result.is_error) {
      return { outcome: turn.resume === null ? "errored" : "unresumable", message: failureOf(result) };
    }
    // Claude Code also starts turns of its own. Versions that name no message in a result still echo ours first.
    if (!(result.user_message_uuids?.includes(packetId) ?? packetEchoed)) return undefined;
    reportSession();
    return resultOf(result);
  };

  return new Promise((resolve) => {
    connection.listen((value) => {
      const message = parseMessage(value);
      if (!message) return;
      narrate(message, transcript);
      switch (message.type) {
        case "system":
          if (message.subtype !== "init") break;
          session = message.session_id;
          connection.turnBegan();
          break;
        case "user":
          if (message.uuid !== packetId) break;
          // The session is saved with its first message, and cannot be resumed before.
          packetEchoed = true;
          reportSession();
          break;
        case "control_request":
          transcript.notice(`Denied a request: ${message.request?.tool_name ?? message.request?.subtype ?? "unknown"}`);
          connection.send(refusal(message));
          break;
        case "result": {
          const result = conclude(message);
          if (result) resolve(result);
        }
      }
    });
    connection.send({ type: "user", uuid: packetId, message: { role: "user", content: turn.packet } });
  });
}

export const claudeDriver: Driver<Agent> = {
  readBack: async (): Promise<null> => null,
  run: (turn, host): Promise<TurnResult> => connect(launchOf(turn), host, (connection) => talk(connection, turn, host)),
};
