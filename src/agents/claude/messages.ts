import * as z from "zod/mini";
import type { Tokens } from "../../core/usage.ts";
import { count, dollars, known, maybe, text, tokenCount } from "../lenient.ts";
import { NO_TOKENS } from "../tokens.ts";
import { entered, type Ledger } from "./usage.ts";

const fields = maybe(z.record(z.string(), z.unknown()));
const textBlock = z.object({ type: z.literal("text"), text: z.string() });

const toolUse = z.object({
  type: z.literal("tool_use"),
  id: text,
  name: z.string(),
  input: fields,
});

const toolResult = z.object({
  type: z.literal("tool_result"),
  tool_use_id: text,
  content: z.union([z.string(), known(textBlock)]),
  is_error: maybe(z.boolean()),
});

const replyUsage = maybe(
  z.object({
    input_tokens: maybe(tokenCount),
    cache_read_input_tokens: maybe(tokenCount),
    cache_creation_input_tokens: maybe(tokenCount),
    output_tokens: maybe(tokenCount),
  }),
);

/** Cumulative, by model. */
const totals = maybe(
  z.record(
    z.string(),
    z.object({
      inputTokens: maybe(tokenCount),
      cacheReadInputTokens: maybe(tokenCount),
      cacheCreationInputTokens: maybe(tokenCount),
      outputTokens: maybe(tokenCount),
      costUSD: maybe(dollars),
    }),
  ),
);

/** Utilization is a fraction, and times are in seconds. */
const limitInfo = z.object({
  status: text,
  rateLimitType: text,
  utilization: count,
  resetsAt: count,
  unifiedWindows: maybe(z.record(z.string(), maybe(z.object({ utilization: count, resetsAt: count })))),
  overageStatus: text,
  isUsingOverage: maybe(z.boolean()),
});

const streamEvent = z.discriminatedUnion("type", [
  z.object({ type: z.literal("message_start"), message: z.object({ model: text, usage: replyUsage }) }),
  z.object({ type: z.literal("message_delta"), usage: replyUsage }),
]);

const controlRequest = z.object({
  subtype: text,
  tool_name: text,
  tool_use_id: text,
  input: fields,
  decision_reason_type: text,
});

const result = z.object({
  type: z.literal("result"),
  // A provider's failure has the subtype "success", so only this tells.
  is_error: maybe(z.boolean()),
  result: text,
  structured_output: z.optional(z.unknown()),
  errors: known(z.string()),
  subtype: text,
  terminal_reason: text,
  api_error_status: count,
  modelUsage: totals,
  user_message_uuids: maybe(z.array(z.string())),
});

const system = z.discriminatedUnion("subtype", [
  z.object({ type: z.literal("system"), subtype: z.literal("init"), session_id: z.string() }),
  z.object({ type: z.literal("system"), subtype: z.literal("status"), status: text }),
  z.object({ type: z.literal("system"), subtype: z.literal("task_started"), task_type: text }),
  z.object({
    type: z.literal("system"),
    subtype: z.literal("model_fallback"),
    original_model: text,
    fallback_model: text,
  }),
  z.object({
    type: z.literal("system"),
    subtype: z.literal("api_retry"),
    attempt: maybe(z.number()),
    max_retries: maybe(z.number()),
    error_status: maybe(z.number()),
    error: text,
  }),
]);

const message = z.discriminatedUnion("type", [
  result,
  system,
  z.object({ type: z.literal("stream_event"), event: streamEvent, parent_tool_use_id: text }),
  z.object({ type: z.literal("command_lifecycle"), command_uuid: z.string(), state: z.string() }),
  z.object({ type: z.literal("rate_limit_event"), rate_limit_info: limitInfo }),
  z.object({
    type: z.literal("control_response"),
    response: z.object({ request_id: text, response: maybe(z.object({ session: z.object({ model_usage: totals }) })) }),
  }),
  z.object({
    type: z.literal("assistant"),
    parent_tool_use_id: text,
    // Set when the text is not the model's, but Claude Code's account of a failure.
    error: text,
    message: z.object({ id: text, content: known(z.union([textBlock, toolUse])) }),
  }),
  z.object({ type: z.literal("user"), uuid: text, message: z.object({ content: known(toolResult) }) }),
  z.object({
    type: z.literal("control_request"),
    request_id: z.string(),
    request: maybe(controlRequest),
  }),
]);

export type ClaudeMessage = z.infer<typeof message>;
export type ClaudeResult = z.infer<typeof result>;
export type ControlRequest = ClaudeMessage & { type: "control_request" };
export type ToolRequest = z.infer<typeof controlRequest>;
export type LimitInfo = z.infer<typeof limitInfo>;

/** A count that is not given keeps its value from `before`. */
export function tokensOf(usage: z.infer<typeof replyUsage>, before: Tokens = NO_TOKENS): Tokens {
  return {
    input: usage?.input_tokens || before.input,
    cacheRead: usage?.cache_read_input_tokens || before.cacheRead,
    cacheWrite: usage?.cache_creation_input_tokens || before.cacheWrite,
    output: usage?.output_tokens || before.output,
  };
}

export function ledgerOf(byModel: NonNullable<z.infer<typeof totals>>): Ledger {
  const amounts = Object.entries(byModel).map(([model, used]) => ({
    model,
    input: used.inputTokens ?? 0,
    cacheRead: used.cacheReadInputTokens ?? 0,
    cacheWrite: used.cacheCreationInputTokens ?? 0,
    output: used.outputTokens ?? 0,
    cost: used.costUSD ?? 0,
  }));
  return entered(new Map(), amounts);
}

/** Undefined for the many messages that the driver has no use for. */
export function parseMessage(value: unknown): ClaudeMessage | undefined {
  return message.safeParse(value).data;
}
