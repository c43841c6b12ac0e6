import type { Tokens } from "../../src/core/usage.ts";

/** What the scripted model answers to one request. */
export type Reply =
  /** Text, which ends the agent's turn. */
  | { say: string }
  /** A shell command, through whichever tool the agent offers for that. */
  | { run: string }
  /** A call of one of the agent's own tools. */
  | { tool: string; input: unknown }
  | { fail: Failure };

export type Failure = "credentials" | "credit" | "model" | "throttle" | "server";

export type Answer = Exclude<Reply, { fail: Failure }>;

export interface Entry {
  from: "user" | "assistant" | "tool";
  text: string;
}

export interface StreamEvent {
  type: string;
  [field: string]: unknown;
}

/** One provider's wire format. */
export interface Protocol<Body> {
  /** The conversation so far, oldest first. */
  history(body: Body): Entry[];
  /** Agents also ask for titles and summaries. Those requests offer no tools. */
  offersTools(body: Body): boolean;
  stream(body: Body, answer: Answer, id: string, usage: Tokens): StreamEvent[];
  /** How an event is written, if not with its type as its name. */
  frame?(event: StreamEvent): string;
  error(failure: Failure): { status: number; body: unknown };
}

/** Both providers give content as a string, or as parts of which some hold text. */
export type Content = string | { text?: string }[] | undefined;

export function textsOf(content: Content): string[] {
  return typeof content === "string" ? [content] : (content ?? []).flatMap((part) => part.text ?? []);
}

export const failureText = (failure: Failure): string => `Scripted ${failure} failure`;
