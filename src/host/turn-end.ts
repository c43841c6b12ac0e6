import type { TurnResult } from "../agents/driver.ts";
import type { TurnEnd } from "../core/attempt.ts";
import { excerptOf } from "../core/excerpt.ts";
import { redact } from "../core/secrets.ts";
import { clip } from "../core/text.ts";

const LONGEST_TEXT = 8000;

/** What a driver's result means for the attempt. */
export function turnEnd(result: TurnResult, command: string, log: string, secrets: readonly string[]): TurnEnd {
  const safe = (text: string): string => clip(redact(text, secrets), LONGEST_TEXT);
  switch (result.outcome) {
    case "finished":
      return { outcome: "finished", summary: safe(result.summary) };
    case "exited": {
      const excerpt = excerptOf(redact(result.output, secrets));
      return {
        outcome: "failed",
        failure: { kind: "agent", command, problem: `exited with ${result.exitCode}`, excerpt, log },
      };
    }
    case "interrupted":
      return { outcome: "interrupted", message: "Its turn was interrupted." };
    case "died":
      return { outcome: "interrupted", message: safe(result.message) };
    case "errored":
      return { outcome: "errored", message: safe(result.message), provider: result.provider };
    case "unresumable":
      return { outcome: "errored", message: safe(result.message) };
  }
}
