import { clip, oneLine, plural, printable } from "../core/text.ts";
import type { TurnHost } from "./driver.ts";

const ACTIVITY_LIMIT = 120;
const CALL_LIMIT = 2_000;
const LINE_LIMIT = 300;
const RESULT_LIMIT = 8_000;
const LINES_AT_EACH_END = 8;

/** The one form in which every driver tells what its agent does. */
export interface Transcript {
  text(text: string): void;
  toolCall(tool: string, detail: string): void;
  /** `failure` says in a word or two how the call failed. */
  toolResult(output: string, failure?: string): void;
  /** A problem that does not end the turn. */
  notice(text: string): void;
  /** The agent is repeating a failed request. Shown as activity too, or the wait would look like a hang. */
  retry(reason: string): void;
}

/** A summary or a message as a turn's result holds it. The transcript must have the whole of it. */
export function resultText(text: string): string {
  return clip(printable(text).trim(), RESULT_LIMIT, "… (the rest is in the transcript)");
}

function excerpt(output: string): string[] {
  const lines = output.trim() === "" ? [] : output.trimEnd().split("\n");
  const cut = lines.length - 2 * LINES_AT_EACH_END;
  if (cut > 1) lines.splice(LINES_AT_EACH_END, cut, `… ${plural(cut, "line")} cut, kept in the agent's own session`);
  return lines.map((line) => clip(line, LINE_LIMIT));
}

export function transcriptFor(host: TurnHost, worktree: string): Transcript {
  const write = (text: string): void => {
    if (text.trim() !== "") host.transcript(`${printable(text).trimEnd()}\n`);
  };
  return {
    text: write,
    toolCall(tool, detail): void {
      // The worktree's path would fill the activity line by itself.
      const call = detail ? `${tool}: ${detail.replaceAll(`${worktree}/`, "")}` : tool;
      host.activity(oneLine(call, ACTIVITY_LIMIT));
      write(`> ${clip(call, CALL_LIMIT).replaceAll("\n", "\n> ")}`);
    },
    toolResult(output, failure): void {
      const lines = [...excerpt(output), ...(failure ? [`(${failure})`] : [])];
      write(lines.map((line) => `  ${line}`).join("\n"));
    },
    notice: (text) => write(`! ${clip(text, CALL_LIMIT)}`),
    retry(reason): void {
      host.activity(oneLine(`Retrying: ${reason}`, ACTIVITY_LIMIT));
      write(`! Retrying: ${oneLine(reason, CALL_LIMIT)}`);
    },
  };
}
