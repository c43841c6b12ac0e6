import * as z from "zod/mini";
import { known, maybe } from "../lenient.ts";

const text = maybe(z.string());
const turnError = z.object({ message: z.string(), additionalDetails: text });

const item = z.discriminatedUnion("type", [
  z.object({ type: z.literal("userMessage") }),
  z.object({ type: z.literal("agentMessage"), text: z.string() }),
  z.object({
    type: z.literal("commandExecution"),
    command: z.string(),
    // The command as the model wrote it, without the shell around it.
    commandActions: known(z.object({ command: z.string() })),
    status: text,
    exitCode: maybe(z.number()),
    aggregatedOutput: text,
  }),
  z.object({ type: z.literal("fileChange"), status: text, changes: known(z.object({ path: z.string() })) }),
  z.object({
    type: z.literal("mcpToolCall"),
    server: z.string(),
    tool: z.string(),
    arguments: z.optional(z.unknown()),
    status: text,
    result: maybe(z.object({ content: known(z.object({ text: z.string() })) })),
    error: maybe(z.object({ message: z.string() })),
  }),
  z.object({ type: z.literal("collabAgentToolCall"), tool: z.string(), prompt: text }),
  z.object({ type: z.literal("webSearch"), query: text }),
  z.object({ type: z.literal("imageView"), path: text }),
]);

const endedTurn = z.object({ id: z.string(), status: text, error: maybe(turnError) });

const notification = z.discriminatedUnion("method", [
  z.object({
    method: z.enum(["item/started", "item/completed"]),
    params: z.object({ threadId: z.string(), item }),
  }),
  z.object({ method: z.literal("turn/completed"), params: z.object({ threadId: z.string(), turn: endedTurn }) }),
  z.object({ method: z.literal("error"), params: z.object({ error: turnError, willRetry: maybe(z.boolean()) }) }),
  z.object({ method: z.literal("warning"), params: z.object({ message: z.string() }) }),
]);

export const threadResponse = z.object({ thread: z.object({ id: z.string() }) });
export const turnResponse = z.object({ turn: z.object({ id: z.string() }) });
export const anyResponse = z.unknown();

export type Item = z.infer<typeof item>;
export type EndedTurn = z.infer<typeof endedTurn>;
export type CodexNotification = z.infer<typeof notification>;

/** Undefined for the many notifications that the driver has no use for. */
export function parseNotification(method: string, params: unknown): CodexNotification | undefined {
  return notification.safeParse({ method, params }).data;
}

export function errorText({ message, additionalDetails }: z.infer<typeof turnError>): string {
  return additionalDetails ? `${message} (${additionalDetails})` : message;
}
