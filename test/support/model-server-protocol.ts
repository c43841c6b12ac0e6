import type { Tokens } from "../../src/core/usage.ts";

/** What the scripted model answers to one request. */
export type Reply = (Answer | Structured | Refusal) & { limits?: Limits };

export type Answer =
  /** Text, which ends the agent's turn. */
  | { say: string }
  /** A shell command, through whichever tool the agent offers for that. */
  | { run: string }
  /** A call of one of the agent's own tools. */
  | { tool: string; input: unknown }
  /** A call of a tool of the MCP server named `towline`. */
  | { mcp: string; input: unknown };

/** A reviewer's answer, given in whichever way the agent takes one. */
export type Structured = { answer: unknown };

/** `resetsAt` is for `limit`, in milliseconds. Providers give whole seconds. The default is in an hour. */
export type Refusal = { fail: Failure; resetsAt?: number };

/** `reset` breaks the connection in the middle of a stream. */
export type Failure = HttpFailure | "reset";

/** `odd` is one that no class fits. */
export type HttpFailure =
  "throttle" | "limit" | "credit" | "credentials" | "model" | "server" | "overload" | "overflow" | "odd";

/** The state of a subscription, which a reply tells in its headers. */
export interface Limits {
  fiveHours?: Window;
  sevenDays?: Window;
  extraUsage?: "off" | "on" | "in-use";
}

export interface Window {
  usedPercent: number;
  /** In milliseconds. */
  resetsAt: number;
}

export type Headers = Record<string, string>;

export const MCP_SERVER = "towline";

export const inSeconds = (instant: number) => Math.floor(instant / 1000);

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
  /** How a model answers through a schema, if not with the JSON as its text. */
  structured?(answer: unknown): Answer;
  /** How an event is written, if not with its type as its name. */
  frame?(event: StreamEvent): string;
  /** The answer to a request that asks for no stream. */
  whole?(body: Body, answer: Answer, id: string, usage: Tokens): unknown;
  error(failure: HttpFailure, resetsAt?: number): { status: number; body: unknown; headers?: Headers };
  limitHeaders?(limits: Limits): Headers;
}

/** Both providers give content as a string, or as parts of which some hold text. */
export type Content = string | { text?: string }[] | undefined;

export function textsOf(content: Content): string[] {
  return typeof content === "string" ? [content] : (content ?? []).flatMap((part) => part.text ?? []);
}

export const failureText = (failure: Failure): string => `Scripted ${failure} failure`;
