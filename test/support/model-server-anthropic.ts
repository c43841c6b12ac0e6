import type { Answer, Content, Entry, Failure, Protocol } from "./model-server-protocol.ts";
import { failureText, textsOf } from "./model-server-protocol.ts";

interface MessagesBody {
  model: string;
  tools?: unknown[];
  messages: { role: string; content: string | { type: string; text?: string; content?: Content }[] }[];
}

const ERRORS: Record<Failure, { status: number; type: string }> = {
  credentials: { status: 401, type: "authentication_error" },
  credit: { status: 402, type: "billing_error" },
  model: { status: 404, type: "not_found_error" },
  throttle: { status: 429, type: "rate_limit_error" },
  server: { status: 500, type: "api_error" },
};

function contentOf(answer: Answer, id: string) {
  if ("say" in answer) {
    return { start: { type: "text", text: "" }, delta: { type: "text_delta", text: answer.say }, stop: "end_turn" };
  }
  const { tool, input } = "run" in answer ? { tool: "Bash", input: { command: answer.run } } : answer;
  return {
    start: { type: "tool_use", id: `toolu_${id}`, name: tool, input: {} },
    delta: { type: "input_json_delta", partial_json: JSON.stringify(input) },
    stop: "tool_use",
  };
}

/** Anthropic Messages, as Claude Code uses it. */
export const anthropic: Protocol<MessagesBody> = {
  history: (body) =>
    body.messages.flatMap(({ role, content }) => {
      if (role !== "user" && role !== "assistant") return [];
      if (typeof content === "string") return [{ from: role, text: content }];
      return content.flatMap((block): Entry[] => {
        if (block.type === "tool_result") return [{ from: "tool", text: textsOf(block.content).join("\n") }];
        return block.text === undefined ? [] : [{ from: role, text: block.text }];
      });
    }),

  offersTools: (body) => Boolean(body.tools?.length),

  stream({ model }, answer, id) {
    const { start, delta, stop } = contentOf(answer, id);
    const usage = { input_tokens: 100, output_tokens: 0 };
    return [
      {
        type: "message_start",
        message: { type: "message", id: `msg_${id}`, model, role: "assistant", content: [], usage },
      },
      { type: "content_block_start", index: 0, content_block: start },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: stop }, usage: { output_tokens: 10 } },
      { type: "message_stop" },
    ];
  },

  error(failure) {
    const { status, type } = ERRORS[failure];
    return { status, body: { type: "error", error: { type, message: failureText(failure) } } };
  },
};
