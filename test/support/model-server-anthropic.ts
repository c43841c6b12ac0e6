import type { Tokens } from "../../src/core/usage.ts";
import type { Answer, Content, Entry, Headers, HttpFailure, Limits, Protocol } from "./model-server-protocol.ts";
import { failureText, inSeconds, MCP_SERVER, textsOf } from "./model-server-protocol.ts";

interface MessagesBody {
  model: string;
  tools?: unknown[];
  messages: { role: string; content: string | { type: string; text?: string; content?: Content }[] }[];
}

/** Claude Code knows two of these only by their words. */
const ERRORS: Record<HttpFailure, { status: number; type: string; message?: string }> = {
  throttle: { status: 429, type: "rate_limit_error" },
  limit: { status: 429, type: "rate_limit_error" },
  credit: { status: 400, type: "invalid_request_error", message: "Your credit balance is too low" },
  credentials: { status: 401, type: "authentication_error" },
  model: { status: 404, type: "not_found_error" },
  server: { status: 500, type: "api_error" },
  overload: { status: 529, type: "overloaded_error" },
  overflow: {
    status: 400,
    type: "invalid_request_error",
    message: "prompt is too long: 1250000 tokens > 1000000 maximum",
  },
  odd: { status: 418, type: "odd_error" },
};

const UNIFIED = "anthropic-ratelimit-unified";

function blockOf(answer: Answer, id: string) {
  if ("say" in answer) return { type: "text", text: answer.say } as const;
  const call = { type: "tool_use", id: `toolu_${id}` } as const;
  if ("run" in answer) return { ...call, name: "Bash", input: { command: answer.run } };
  return { ...call, name: "mcp" in answer ? `mcp__${MCP_SERVER}__${answer.mcp}` : answer.tool, input: answer.input };
}

function messageOf({ model }: MessagesBody, answer: Answer, id: string, tokens: Tokens) {
  return {
    type: "message",
    id: `msg_${id}`,
    model,
    role: "assistant",
    content: [blockOf(answer, id)] as const,
    stop_reason: "say" in answer ? "end_turn" : "tool_use",
    usage: {
      input_tokens: tokens.input,
      cache_read_input_tokens: tokens.cacheRead,
      cache_creation_input_tokens: tokens.cacheWrite,
      output_tokens: tokens.output,
    },
  };
}

function limitHeaders({ fiveHours, sevenDays, extraUsage }: Limits): Headers {
  const headers: Headers = {
    [`${UNIFIED}-status`]: extraUsage === "in-use" ? "rejected" : "allowed",
    [`${UNIFIED}-representative-claim`]: sevenDays && !fiveHours ? "seven_day" : "five_hour",
  };
  for (const [name, window] of Object.entries({ "7d": sevenDays, "5h": fiveHours })) {
    if (!window) continue;
    headers[`${UNIFIED}-${name}-utilization`] = String(window.usedPercent / 100);
    headers[`${UNIFIED}-${name}-reset`] = String(inSeconds(window.resetsAt));
    headers[`${UNIFIED}-reset`] = String(inSeconds(window.resetsAt));
  }
  if (extraUsage) headers[`${UNIFIED}-overage-status`] = extraUsage === "off" ? "rejected" : "allowed";
  return headers;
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

  // A request to compact lists the turn's tools, to reuse the cache, but is no step of the turn.
  offersTools: ({ tools, messages }) =>
    Boolean(tools?.length) &&
    !/create a detailed summary of/.test(JSON.stringify(messages.findLast(({ role }) => role === "user"))),

  stream(body, answer, id, tokens) {
    const { content, stop_reason, usage, ...message } = messageOf(body, answer, id, tokens);
    const [block] = content;
    const [start, delta] =
      block.type === "text"
        ? [{ text: "" }, { type: "text_delta", text: block.text }]
        : [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(block.input) }];
    return [
      { type: "message_start", message: { ...message, content: [], usage: { ...usage, output_tokens: 1 } } },
      { type: "content_block_start", index: 0, content_block: { ...block, ...start } },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: usage.output_tokens } },
      { type: "message_stop" },
    ];
  },

  structured: (input) => ({ tool: "StructuredOutput", input }),

  // Claude Code asks for this after a broken stream.
  whole: messageOf,

  error(failure, resetsAt = 0) {
    const { status, type, message = failureText(failure) } = ERRORS[failure];
    const usedUp = {
      ...limitHeaders({ fiveHours: { usedPercent: 100, resetsAt } }),
      [`${UNIFIED}-status`]: "rejected",
    };
    return { status, body: { type: "error", error: { type, message } }, headers: failure === "limit" ? usedUp : {} };
  },

  limitHeaders,
};
