import * as z from "zod/mini";
import { count, dollars, known, maybe, text, tokenCount } from "../lenient.ts";

// Only what the driver reads. The SDK's stable types leave out usage, models and the extensions.

/** An answer that is not even an object is read as an empty one. */
function reader<Value>(schema: z.ZodMiniType<Value>): (value: unknown) => Value {
  return (value) => schema.safeParse(value).data ?? schema.parse({});
}

export const readGreeting = reader(
  z.object({
    protocolVersion: maybe(z.number()),
    agentCapabilities: maybe(
      z.object({
        loadSession: maybe(z.boolean()),
        sessionCapabilities: maybe(z.object({ resume: maybe(z.object({})) })),
      }),
    ),
    _meta: maybe(z.object({ steering: maybe(z.object({ supported: z.boolean() })) })),
  }),
);
export type Greeting = ReturnType<typeof readGreeting>;

export const readSession = reader(
  z.object({
    sessionId: text,
    modes: maybe(z.object({ currentModeId: text, availableModes: known(z.object({ id: z.string() })) })),
    models: maybe(z.object({ currentModelId: text })),
    configOptions: known(
      z.object({ id: z.string(), category: text, currentValue: text, options: known(z.object({ value: z.string() })) }),
    ),
  }),
);
export type Session = ReturnType<typeof readSession>;

const usage = z.object({
  totalTokens: maybe(tokenCount),
  inputTokens: maybe(tokenCount),
  outputTokens: maybe(tokenCount),
  thoughtTokens: maybe(tokenCount),
  cachedReadTokens: maybe(tokenCount),
  cachedWriteTokens: maybe(tokenCount),
});
export type Usage = z.infer<typeof usage>;

export const readAnswer = reader(z.object({ stopReason: text, usage: maybe(usage) }));
export type Answer = ReturnType<typeof readAnswer>;

export const readSteering = reader(z.object({ outcome: text }));

/** A name, or an object whose one key is the name. */
const codexErrorInfo = maybe(z.union([z.string(), z.record(z.string(), z.object({ httpStatusCode: count }))]));
export type CodexErrorInfo = z.infer<typeof codexErrorInfo>;

export const readErrorData = reader(
  z.object({ errorKind: text, errorName: text, codexErrorInfo, message: text, details: text }),
);

const toolCall = z.object({
  toolCallId: z.string(),
  title: text,
  kind: text,
  status: text,
  locations: known(z.object({ path: z.string() })),
  content: known(z.object({ path: text, content: maybe(z.object({ text })) })),
  rawInput: maybe(z.record(z.string(), z.unknown())),
  rawOutput: maybe(z.object({ metadata: maybe(z.object({ exit: count })), formatted_output: text })),
});
export type ToolCallUpdate = z.infer<typeof toolCall>;

const update = z.discriminatedUnion("sessionUpdate", [
  z.object({
    sessionUpdate: z.literal(["agent_message_chunk", "agent_thought_chunk", "user_message_chunk"]),
    messageId: text,
    content: z.object({ text }),
  }),
  z.extend(toolCall, { sessionUpdate: z.literal(["tool_call", "tool_call_update"]) }),
  z.object({ sessionUpdate: z.literal("plan") }),
  z.object({
    sessionUpdate: z.literal("usage_update"),
    cost: maybe(z.object({ amount: dollars, currency: z.string() })),
    _meta: maybe(z.object({ "_claude/rateLimit": maybe(z.object({ status: text, resetsAt: count })) })),
  }),
  z.object({
    sessionUpdate: z.literal("session_info_update"),
    _meta: z.object({
      codex: z.object({
        threadStatus: maybe(z.object({ type: z.string() })),
        error: maybe(z.object({ message: text, codexErrorInfo, willRetry: maybe(z.boolean()) })),
      }),
    }),
  }),
]);
export type Update = z.infer<typeof update>;

export const readNotification = reader(z.object({ sessionId: text, update: maybe(update) }));

export const permissionRequest = z.object({
  toolCall,
  options: known(z.object({ optionId: z.string(), kind: z.string() })),
});
export type PermissionRequest = z.infer<typeof permissionRequest>;
