import type { AgentSpec } from "../core/definition.ts";
import { messageOf } from "../core/errors.ts";
import { answerInOutput } from "./answer.ts";
import { type Driver, PACKET, type ShellResult, type TurnResult } from "./driver.ts";

const SUMMARY_LIMIT = 2_000;
/** The command is its turn's one call. */
const CALL = "command";

/** These say that something else ended the command, not that its work was wrong. */
const KILLED_BY: Record<number, string> = { 137: "SIGKILL", 143: "SIGTERM" };

function endOf(output: string): string {
  const text = output.trim();
  if (text.length <= SUMMARY_LIMIT) return text;
  return `…${text.slice(1 - SUMMARY_LIMIT).replace(/^[\udc00-\udfff]/, "")}`;
}

export function commandResult({ exitCode, output }: ShellResult): TurnResult {
  if (exitCode === 0) return { outcome: "finished", summary: endOf(output) };
  const signal = KILLED_BY[exitCode];
  if (signal) return { outcome: "died", message: `The command was ended by ${signal}.` };
  return { outcome: "exited", exitCode, output };
}

function reviewerResult(ended: ShellResult): TurnResult {
  const result = commandResult(ended);
  return result.outcome === "finished" ? { ...result, answer: answerInOutput(ended.output) } : result;
}

export const commandDriver: Driver<AgentSpec & { kind: "command" }> = {
  async run({ agent, packet, review }, host): Promise<TurnResult> {
    // A command may ignore its stdin, so its launch is the only receipt there is.
    host.sending(PACKET);
    host.callBegan({ id: CALL, tool: "", detail: agent.command, input: agent.command });
    const ended = host.shell(agent.command, packet);
    host.received(PACKET);
    const result = await ended.then(
      review ? reviewerResult : commandResult,
      (error): TurnResult => ({
        outcome: "errored",
        message: `The command could not start: ${messageOf(error)}`,
      }),
    );
    if (result.outcome !== "died") host.callEnded(CALL, result.outcome === "finished");
    return result;
  },
  readBack: async (): Promise<null> => null,
};
