import * as z from "zod/mini";
import { count, known, maybe, text, tokenCount } from "../lenient.ts";

const flag = maybe(z.boolean());

const turnError = z.object({
  message: z.string(),
  additionalDetails: text,
  // A name, or an object whose one key is the name.
  codexErrorInfo: maybe(z.union([z.string(), z.record(z.string(), maybe(z.object({ httpStatusCode: count })))])),
});

/** Codex's input includes what was read from the cache or written to it. Its `totalTokens` is not a count of use. */
const tokens = z.pipe(
  z.object({
    inputTokens: tokenCount,
    cachedInputTokens: maybe(tokenCount),
    cacheWriteInputTokens: maybe(tokenCount),
    outputTokens: tokenCount,
  }),
  z.transform(
    ({ inputTokens, cachedInputTokens: cacheRead = 0, cacheWriteInputTokens: cacheWrite = 0, outputTokens }) => ({
      input: Math.max(0, inputTokens - cacheRead - cacheWrite),
      cacheRead,
      cacheWrite,
      output: outputTokens,
    }),
  ),
);

const limitWindow = maybe(z.object({ usedPercent: z.number(), windowDurationMins: count, resetsAt: count }));
const rateLimits = z.object({
  limitId: text,
  limitName: text,
  primary: limitWindow,
  secondary: limitWindow,
  credits: maybe(z.object({ hasCredits: flag, unlimited: flag })),
});

const item = z.discriminatedUnion("type", [
  z.object({ type: z.literal("userMessage"), clientId: text, content: known(z.object({ text: z.string() })) }),
  z.object({ type: z.literal("subAgentActivity"), agentThreadId: z.string(), model: text }),
  z.object({ type: z.literal("agentMessage"), text: z.string() }),
  z.object({
    type: z.literal("commandExecution"),
    id: text,
    cwd: text,
    command: z.string(),
    // The command as the model wrote it, without the shell around it.
    commandActions: known(z.object({ command: z.string() })),
    status: text,
    exitCode: maybe(z.number()),
    aggregatedOutput: text,
  }),
  z.object({
    type: z.literal("fileChange"),
    id: text,
    status: text,
    changes: known(z.object({ path: z.string(), diff: text, kind: maybe(z.object({ move_path: text })) })),
  }),
  z.object({
    type: z.literal("mcpToolCall"),
    id: text,
    server: z.string(),
    tool: z.string(),
    arguments: z.optional(z.unknown()),
    status: text,
    result: maybe(z.object({ content: known(z.object({ text: z.string() })) })),
    error: maybe(z.object({ message: z.string() })),
  }),
  z.object({
    type: z.literal("collabAgentToolCall"),
    id: text,
    tool: z.string(),
    prompt: text,
    receiverThreadIds: known(z.string()),
    status: text,
  }),
  z.object({
    type: z.literal("dynamicToolCall"),
    id: text,
    tool: z.string(),
    arguments: z.optional(z.unknown()),
    status: text,
  }),
  z.object({ type: z.literal("webSearch"), id: text, query: text, action: z.optional(z.unknown()) }),
  z.object({ type: z.literal("imageView"), id: text, path: text }),
  z.object({ type: z.literal("imageGeneration"), id: text, revisedPrompt: text }),
  z.object({ type: z.literal("sleep"), id: text, durationMs: count }),
]);

const endedTurn = z.object({ id: z.string(), status: text, error: maybe(turnError) });

const notification = z.discriminatedUnion("method", [
  z.object({
    method: z.enum(["item/started", "item/completed"]),
    params: z.object({ threadId: z.string(), item }),
  }),
  z.object({
    method: z.enum(["turn/started", "turn/completed"]),
    params: z.object({ threadId: z.string(), turn: endedTurn }),
  }),
  z.object({
    method: z.literal("thread/tokenUsage/updated"),
    params: z.object({ threadId: z.string(), turnId: text, tokenUsage: z.object({ total: tokens, last: tokens }) }),
  }),
  z.object({
    method: z.literal("item/commandExecution/terminalInteraction"),
    params: z.object({ itemId: z.string() }),
  }),
  z.object({ method: z.literal("model/rerouted"), params: z.object({ threadId: z.string(), toModel: z.string() }) }),
  z.object({ method: z.literal("account/rateLimits/updated"), params: z.object({ rateLimits }) }),
  z.object({ method: z.literal("error"), params: z.object({ error: turnError, willRetry: maybe(z.boolean()) }) }),
  z.object({ method: z.literal("warning"), params: z.object({ message: z.string() }) }),
]);

export const threadResponse = z.object({ thread: z.object({ id: z.string() }), model: text });
export const turnResponse = z.object({ turn: z.object({ id: z.string() }) });
export const itemsResponse = z.object({ data: z.array(z.object({ item: maybe(item) })), nextCursor: text });
export const anyResponse = z.unknown();

export type Item = z.infer<typeof item>;
export type TurnError = z.infer<typeof turnError>;
export type RateLimits = z.infer<typeof rateLimits>;
export type EndedTurn = z.infer<typeof endedTurn>;
export type CodexNotification = z.infer<typeof notification>;

/** Undefined for the many notifications that the driver has no use for. */
export function parseNotification(method: string, params: unknown): CodexNotification | undefined {
  return notification.safeParse({ method, params }).data;
}

export function errorText({ message, additionalDetails }: TurnError): string {
  return additionalDetails ? `${message} (${additionalDetails})` : message;
}
