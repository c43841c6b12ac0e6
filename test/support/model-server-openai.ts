import type { Answer, Content, Entry, Headers, HttpFailure, Limits, Protocol } from "./model-server-protocol.ts";
import { failureText, inSeconds, MCP_SERVER, textsOf } from "./model-server-protocol.ts";

interface Tool {
  type: string;
  name?: string;
  /** The members of a namespace. */
  tools?: Tool[];
}

interface ResponsesBody {
  tools?: Tool[];
  input: { type?: string; role?: string; content?: Content; output?: Content; tools?: Tool[] }[];
}

const ERRORS: Record<HttpFailure, { status: number; type: string; code: string | null }> = {
  throttle: { status: 429, type: "requests", code: "rate_limit_exceeded" },
  limit: { status: 429, type: "usage_limit_reached", code: null },
  credit: { status: 429, type: "insufficient_quota", code: "insufficient_quota" },
  credentials: { status: 401, type: "invalid_request_error", code: "invalid_api_key" },
  model: { status: 404, type: "invalid_request_error", code: "model_not_found" },
  server: { status: 500, type: "server_error", code: "server_error" },
  overload: { status: 503, type: "server_error", code: "server_is_overloaded" },
  overflow: { status: 400, type: "invalid_request_error", code: "context_length_exceeded" },
  odd: { status: 418, type: "odd_error", code: null },
};

function limitHeaders({ fiveHours, sevenDays, extraUsage }: Limits): Headers {
  const headers: Headers = {};
  for (const [name, minutes, window] of [
    ["primary", 300, fiveHours],
    ["secondary", 10_080, sevenDays],
  ] as const) {
    if (!window) continue;
    headers[`x-codex-${name}-used-percent`] = String(window.usedPercent);
    headers[`x-codex-${name}-window-minutes`] = String(minutes);
    headers[`x-codex-${name}-reset-at`] = String(inSeconds(window.resetsAt));
  }
  if (!extraUsage) return headers;
  // No header says that credits are being spent: they are once a window is full.
  return {
    ...headers,
    "x-codex-credits-has-credits": String(extraUsage !== "off"),
    "x-codex-credits-unlimited": "false",
  };
}

function callOf(answer: Exclude<Answer, { say: string }>): { tool: string; input: unknown } {
  if ("run" in answer) return { tool: "exec_command", input: { cmd: answer.run } };
  return "mcp" in answer ? { tool: `mcp__${MCP_SERVER}__${answer.mcp}`, input: answer.input } : answer;
}

/** Tools are listed beside the input or inside it, alone or in namespaces. */
function offeredTools(body: ResponsesBody): (Tool & { namespace?: string })[] {
  return [body, ...body.input]
    .flatMap((holder) => holder.tools ?? [])
    .flatMap((tool) => tool.tools?.map((member) => ({ ...member, namespace: tool.name })) ?? [tool]);
}

function outputItem(body: ResponsesBody, answer: Answer, id: string): object {
  if ("say" in answer) {
    return {
      type: "message",
      id: `msg_${id}`,
      role: "assistant",
      content: [{ type: "output_text", text: answer.say }],
    };
  }
  const { tool, input } = callOf(answer);
  const tools = offeredTools(body);
  const call = (wanted: string) => {
    const offered = tools.find(({ name, namespace }) => wanted === name || wanted === `${namespace}__${name}`);
    return { call_id: `call_${id}`, name: offered?.name ?? wanted, namespace: offered?.namespace };
  };
  // Current models are given one tool that runs JavaScript, and reach most others from there.
  const direct = tools.some(({ type, name }) => type === "function" && name === tool);
  return !direct && tools.some(({ type, name }) => type === "custom" && name === "exec")
    ? { type: "custom_tool_call", ...call("exec"), input: `text(await tools.${tool}(${JSON.stringify(input)}));` }
    : { type: "function_call", ...call(tool), arguments: JSON.stringify(input) };
}

/** OpenAI Responses, as Codex uses it. */
export const openai: Protocol<ResponsesBody> = {
  history: (body) =>
    body.input.flatMap(({ type, role, content, output }): Entry[] => {
      if (type?.endsWith("_call_output")) return [{ from: "tool", text: textsOf(output).join("\n") }];
      return role === "user" || role === "assistant" ? textsOf(content).map((text) => ({ from: role, text })) : [];
    }),

  offersTools: (body) => offeredTools(body).length > 0,

  stream(body, answer, id, { input, cacheRead, output }) {
    const response = { id: `resp_${id}` };
    const usage = {
      input_tokens: input + cacheRead,
      input_tokens_details: { cached_tokens: cacheRead },
      output_tokens: output,
      total_tokens: input + cacheRead + output,
    };
    return [
      { type: "response.created", response },
      { type: "response.output_item.done", output_index: 0, item: outputItem(body, answer, id) },
      { type: "response.completed", response: { ...response, usage } },
    ];
  },

  error(failure, resetsAt = 0) {
    const { status, ...fields } = ERRORS[failure];
    const error = { ...fields, message: failureText(failure) };
    if (failure !== "limit") return { status, body: { error } };
    return {
      status,
      body: { error: { ...error, plan_type: "plus", resets_at: inSeconds(resetsAt) } },
      headers: limitHeaders({ fiveHours: { usedPercent: 100, resetsAt } }),
    };
  },

  limitHeaders,
};
