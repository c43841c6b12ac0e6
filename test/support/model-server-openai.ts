import type { Answer, Content, Entry, Failure, Protocol } from "./model-server-protocol.ts";
import { failureText, textsOf } from "./model-server-protocol.ts";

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

const ERRORS: Record<Failure, { status: number; type: string; code: string }> = {
  credentials: { status: 401, type: "invalid_request_error", code: "invalid_api_key" },
  credit: { status: 429, type: "insufficient_quota", code: "insufficient_quota" },
  model: { status: 404, type: "invalid_request_error", code: "model_not_found" },
  throttle: { status: 429, type: "requests", code: "rate_limit_exceeded" },
  server: { status: 500, type: "server_error", code: "server_error" },
};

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
  const { tool, input } = "run" in answer ? { tool: "exec_command", input: { cmd: answer.run } } : answer;
  const tools = offeredTools(body);
  const call = (name: string) => ({
    call_id: `call_${id}`,
    name,
    namespace: tools.find((offered) => offered.name === name)?.namespace,
  });
  // Current models are given one tool that runs JavaScript, and reach the others from there.
  return tools.some(({ type, name }) => type === "custom" && name === "exec")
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

  stream(body, answer, id) {
    const response = { id: `resp_${id}` };
    const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };
    return [
      { type: "response.created", response },
      { type: "response.output_item.done", output_index: 0, item: outputItem(body, answer, id) },
      { type: "response.completed", response: { ...response, usage } },
    ];
  },

  error(failure) {
    const { status, ...error } = ERRORS[failure];
    return { status, body: { error: { ...error, message: failureText(failure) } } };
  },
};
