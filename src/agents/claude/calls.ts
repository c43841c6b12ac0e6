import type { CallReports } from "../driver.ts";
import type { ClaudeMessage } from "./messages.ts";
import { detailOf } from "./narrate.ts";

/** Tells the host of Claude Code's tool calls. A subagent is known by the call that it runs in. */
export class ClaudeCalls {
  /** Each block of a response comes as a message of its own, with the response's id. */
  private readonly responses = new Map<string | undefined, string | undefined>();

  constructor(private readonly host: CallReports) {}

  take(message: ClaudeMessage): void {
    if (message.type === "user") {
      for (const { tool_use_id: id, is_error } of message.message.content) if (id) this.host.callEnded(id, !is_error);
    }
    if (message.type !== "assistant" || message.error) return;
    const { parent_tool_use_id: by, message: response } = message;
    if (response.id !== this.responses.get(by)) this.host.responseBegan(by);
    this.responses.set(by, response.id);
    for (const block of response.content) {
      if (block.type !== "tool_use" || !block.id) continue;
      this.host.callBegan({ id: block.id, tool: block.name, detail: detailOf(block.input), input: block.input, by });
    }
  }
}
