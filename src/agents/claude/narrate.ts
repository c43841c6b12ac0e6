import type { Transcript } from "../transcript.ts";
import type { ClaudeMessage } from "./messages.ts";

/** The inputs that say most about a call, best first. */
const TELLING_INPUTS = ["command", "file_path", "notebook_path", "pattern", "url", "query", "description"];

export function detailOf(input: Record<string, unknown> = {}): string {
  const telling = TELLING_INPUTS.map((name) => input[name]).find((value) => typeof value === "string");
  return telling ?? (Object.keys(input).length > 0 ? JSON.stringify(input) : "");
}

export function narrate(message: ClaudeMessage, transcript: Transcript): void {
  if (message.type === "assistant" && !message.error) {
    for (const block of message.message.content) {
      if (block.type === "text") transcript.text(block.text);
      // A reviewer's answer, which a tool call's line would cut.
      else if (block.name === "StructuredOutput") transcript.text(JSON.stringify(block.input ?? {}, null, 2));
      else transcript.toolCall(block.name, detailOf(block.input));
    }
  } else if (message.type === "user") {
    for (const { content, is_error } of message.message.content) {
      const output = typeof content === "string" ? content : content.map((block) => block.text).join("\n");
      transcript.toolResult(output, is_error ? "failed" : undefined);
    }
  } else if (message.type === "system" && message.subtype === "model_fallback") {
    transcript.notice(
      `Claude Code fell back from ${message.original_model ?? "its model"} to ${message.fallback_model ?? "another"}.`,
    );
  } else if (message.type === "system" && message.subtype === "api_retry") {
    const { error = "failed", error_status, attempt, max_retries } = message;
    const reason = error_status ? `${error_status} ${error}` : "no answer from the provider";
    transcript.retry(attempt && max_retries ? `${reason} (${attempt}/${max_retries})` : reason);
  }
}
