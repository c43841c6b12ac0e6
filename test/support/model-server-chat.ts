import type { Answer, Content, Entry, Protocol } from "./model-server-protocol.ts";
import { failureText, textsOf } from "./model-server-protocol.ts";

interface ChatBody {
  model: string;
  tools?: unknown[];
  messages: { role: string; content?: Content | null }[];
}

const ERRORS = {
  throttle: { status: 429, type: "requests", code: "rate_limit_exceeded" },
  limit: { status: 429, type: "usage_limit_reached", code: null },
  credit: { status: 429, type: "insufficient_quota", code: "insufficient_quota" },
  credentials: { status: 401, type: "invalid_request_error", code: "invalid_api_key" },
  model: { status: 404, type: "invalid_request_error", code: "model_not_found" },
  server: { status: 500, type: "server_error", code: "server_error" },
  overload: { status: 503, type: "server_error", code: "server_is_overloaded" },
  overflow: { status: 400, type: "invalid_request_error", code: "context_length_exceeded" },
  odd: { status: 418, type: "odd_error", code: "odd" },
};

function deltaOf(answer: Answer, id: string): object {
  if ("say" in answer) return { content: answer.say };
  const [name, input] =
    "run" in answer
      ? ["bash", { command: answer.run, description: "Scripted" }]
      : ["mcp" in answer ? `towline_${answer.mcp}` : answer.tool, answer.input];
  const call = { name, arguments: JSON.stringify(input) };
  return { tool_calls: [{ index: 0, id: `call_${id}`, type: "function", function: call }] };
}

/** OpenAI chat completions, as OpenCode uses it. */
export const chat: Protocol<ChatBody> = {
  history: (body) =>
    body.messages.flatMap(({ role, content }): Entry[] => {
      const texts = textsOf(content ?? undefined);
      if (role === "tool") return [{ from: "tool", text: texts.join("\n") }];
      return role === "user" || role === "assistant" ? texts.map((text) => ({ from: role, text })) : [];
    }),

  offersTools: (body) => (body.tools ?? []).length > 0,

  stream({ model }, answer, id, { input, cacheRead, cacheWrite, output }) {
    const chunk = (delta: object, finish_reason: string | null) => ({
      type: "chunk",
      id: `chatcmpl-${id}`,
      object: "chat.completion.chunk",
      created: 1,
      model,
      choices: [{ index: 0, delta, finish_reason }],
    });
    // The format has no field for cache writes, so they count as plain input.
    const prompt = input + cacheRead + cacheWrite;
    const usage = {
      prompt_tokens: prompt,
      prompt_tokens_details: { cached_tokens: cacheRead },
      completion_tokens: output,
      total_tokens: prompt + output,
    };
    return [
      chunk({ role: "assistant", ...deltaOf(answer, id) }, null),
      { ...chunk({}, "say" in answer ? "stop" : "tool_calls"), usage },
      { type: "done" },
    ];
  },

  frame: ({ type, ...chunk }) => `data: ${type === "done" ? "[DONE]" : JSON.stringify(chunk)}\n\n`,

  error(failure) {
    const { status, ...error } = ERRORS[failure];
    return { status, body: { error: { ...error, message: failureText(failure) } } };
  },
};
