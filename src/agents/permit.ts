import { clip, printable } from "../core/text.ts";
import type { TurnHost } from "./driver.ts";
import type { Transcript } from "./transcript.ts";

const QUESTION_LIMIT = 2_000;

/** A line break in a command starts another command, so it must stay in sight. */
export function questionLine(question: string): string {
  return clip(printable(question).replaceAll("\n", " ⏎ "), QUESTION_LIMIT, "… (cut: there is more to it)");
}

/** An agent waits for its answer, so a question that could not be put counts as a refusal. */
export async function askUser(question: string, host: TurnHost, transcript: Transcript): Promise<boolean> {
  const line = questionLine(question);
  const allowed = await host.permit(line).catch(() => false);
  transcript.notice(`${allowed ? "Allowed" : "Denied"}: ${line}`);
  return allowed;
}
