import * as z from "zod/mini";
import { known, maybe } from "../lenient.ts";

const text = maybe(z.string());
const textBlock = z.object({ type: z.literal("text"), text: z.string() });

const toolUse = z.object({
  type: z.literal("tool_use"),
  name: z.string(),
  input: maybe(z.record(z.string(), z.unknown())),
});

const toolResult = z.object({
  type: z.literal("tool_result"),
  content: z.union([z.string(), known(textBlock)]),
  is_error: maybe(z.boolean()),
});

const result = z.object({
  type: z.literal("result"),
  // A provider's failure has the subtype "success", so only this tells.
  is_error: maybe(z.boolean()),
  result: text,
  errors: known(z.string()),
  terminal_reason: text,
  user_message_uuids: maybe(z.array(z.string())),
});

const message = z.union([
  result,
  z.object({ type: z.literal("system"), subtype: z.literal("init"), session_id: z.string() }),
  z.object({
    type: z.literal("system"),
    subtype: z.literal("api_retry"),
    attempt: maybe(z.number()),
    max_retries: maybe(z.number()),
    error_status: maybe(z.number()),
    error: text,
  }),
  z.object({
    type: z.literal("assistant"),
    // Set when the text is not the model's, but Claude Code's account of a failure.
    error: text,
    message: z.object({ content: known(z.union([textBlock, toolUse])) }),
  }),
  z.object({ type: z.literal("user"), uuid: text, message: z.object({ content: known(toolResult) }) }),
  z.object({
    type: z.literal("control_request"),
    request_id: z.string(),
    request: maybe(z.object({ subtype: text, tool_name: text })),
  }),
]);

export type ClaudeMessage = z.infer<typeof message>;
export type ClaudeResult = z.infer<typeof result>;
export type ControlRequest = ClaudeMessage & { type: "control_request" };

/** Undefined for the many messages that the driver has no use for. */
export function parseMessage(value: unknown): ClaudeMessage | undefined {
  return message.safeParse(value).data;
}
