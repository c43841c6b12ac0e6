// What each kind of agent prints in a turn that goes well, and in one that its provider refuses.

const claudeUsage = { input_tokens: 9, cache_read_input_tokens: 3, cache_creation_input_tokens: 2, output_tokens: 4 };
const claudeTool = (id: string, name: string, input: object) => [
  { type: "assistant", message: { id: "m", content: [{ type: "tool_use", id, name, input }] } },
  {
    type: "control_request",
    request_id: id,
    request: { subtype: "can_use_tool", tool_name: name, tool_use_id: id, input },
  },
  { type: "user", message: { content: [{ type: "tool_result", tool_use_id: id, content: "out", is_error: false }] } },
];
const claude = (result: object) => [
  { type: "system", subtype: "init", session_id: "s" },
  { type: "command_lifecycle", command_uuid: "$UUID", state: "started" },
  { type: "user", uuid: "$UUID", message: { content: [] } },
  { type: "stream_event", event: { type: "message_start", message: { model: "m", usage: claudeUsage } } },
  { type: "assistant", message: { id: "m", content: [{ type: "text", text: "Looking" }] } },
  { type: "stream_event", event: { type: "message_delta", usage: claudeUsage } },
  ...claudeTool("t1", "Bash", { command: "git log" }),
  ...claudeTool("t2", "Edit", { file_path: "/no/worktree/a", new_string: "b" }),
  { type: "system", subtype: "api_retry", attempt: 1, max_retries: 3, error_status: 529, error: "overloaded" },
  {
    type: "rate_limit_event",
    rate_limit_info: {
      status: "rejected",
      rateLimitType: "five_hour",
      resetsAt: 2e9,
      unifiedWindows: { five_hour: { utilization: 0.5, resetsAt: 2e9 } },
    },
  },
  {
    type: "result",
    user_message_uuids: ["$UUID"],
    modelUsage: { m: { inputTokens: 20, cacheReadInputTokens: 3, outputTokens: 8, costUSD: 0.25 } },
    ...result,
  },
];

const notify = (method: string, params: object) => ({ method, params: { threadId: "t", ...params } });
const codexItem = (item: object) => [notify("item/started", { item }), notify("item/completed", { item })];
const codexTokens = { inputTokens: 20, cachedInputTokens: 5, outputTokens: 8 };
const codex = (turn: object) => [
  { id: 1, result: {} },
  { id: 2, result: { config: { model_provider: "p", model_providers: { p: { base_url: "u" } } } } },
  { id: 3, result: { thread: { id: "t" }, model: "m" } },
  { id: 4, result: { turn: { id: "u" } } },
  notify("turn/started", { turn: { id: "u" } }),
  {
    id: "r",
    ...notify("item/commandExecution/requestApproval", { itemId: "c", command: "make", cwd: "/", reason: "r" }),
  },
  ...codexItem({
    type: "commandExecution",
    id: "c",
    command: "make",
    status: "completed",
    exitCode: 0,
    aggregatedOutput: "out",
  }),
  ...codexItem({ type: "fileChange", id: "f", status: "completed", changes: [{ path: "a", diff: "+b", kind: {} }] }),
  ...codexItem({ type: "mcpToolCall", id: "m", server: "s", tool: "t", arguments: { a: 1 }, status: "completed" }),
  notify("thread/tokenUsage/updated", { turnId: "u", tokenUsage: { total: codexTokens, last: codexTokens } }),
  notify("account/rateLimits/updated", {
    rateLimits: { primary: { usedPercent: 100, windowDurationMins: 300, resetsAt: 2e9 } },
  }),
  notify("item/completed", { item: { type: "agentMessage", text: '{"done":true}' } }),
  notify("turn/completed", { turn: { id: "u", ...turn } }),
];

const update = (sessionUpdate: string, rest: object) => ({
  method: "session/update",
  params: { sessionId: "s", update: { sessionUpdate, ...rest } },
});
const toolCall = {
  toolCallId: "c",
  title: "Edit",
  kind: "edit",
  locations: [{ path: "a" }],
  rawInput: { command: "ls" },
};
const acp = (answer: object) =>
  [
    { id: 0, result: { protocolVersion: 1, agentCapabilities: { loadSession: true } } },
    { id: 1, result: { sessionId: "s", models: { currentModelId: "m" } } },
    update("tool_call", { ...toolCall, status: "pending" }),
    {
      id: "r",
      method: "session/request_permission",
      params: { sessionId: "s", toolCall, options: [{ optionId: "y", kind: "allow_once", name: "Yes" }] },
    },
    update("tool_call_update", { toolCallId: "c", status: "completed", content: [{ content: { text: "out" } }] }),
    update("agent_message_chunk", { content: { type: "text", text: '```json\n{"done":true}\n```' } }),
    update("usage_update", { cost: { amount: 0.25, currency: "USD" } }),
    { id: 2, ...answer },
  ].map((message) => ({ jsonrpc: "2.0", ...message }));

export const CONVERSATIONS = {
  claude: [
    claude({ is_error: false, result: "Done", structured_output: { done: true } }),
    claude({ is_error: true, result: "API Error: 429", api_error_status: 429, errors: ["limit"] }),
  ],
  codex: [
    codex({ status: "completed" }),
    codex({ status: "failed", error: { message: "Try again at 3:05 PM.", codexErrorInfo: "usageLimitExceeded" } }),
  ],
  acp: [
    acp({ result: { stopReason: "end_turn", usage: { totalTokens: 30, inputTokens: 20, outputTokens: 10 } } }),
    acp({
      error: { code: -32603, message: "429 Too Many Requests", data: { errorKind: "rate_limit", details: "wait" } },
    }),
  ],
};
