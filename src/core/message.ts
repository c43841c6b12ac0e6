import { describeFailure } from "./cause.ts";
import { failureOf } from "./evidence.ts";
import type { Launch } from "./launch.ts";
import type { Instant } from "./task.ts";
import { oneLine } from "./text.ts";

export const MESSAGE_STATES = ["queued", "sending", "delivered", "unknown", "cancelled", "expired"] as const;
export type MessageState = (typeof MESSAGE_STATES)[number];

export interface Message {
  /** Gives the order. */
  number: number;
  id: string;
  plan: string;
  task: string;
  text: string;
  /** The agent that sent it, in words. Null for the user and for Towline. */
  sender: string | null;
  /** A `notice` is Towline's own. It enters the turn that is running, or expires with it. */
  mode: "queue" | "steer" | "interrupt" | "notice";
  /** Expiry is not stored, since it needs no event. `stateAt` adds it. */
  state: Exclude<MessageState, "expired">;
  /** The launch that has it, or had it last, and how. */
  launch: string | null;
  via: "packet" | "steer" | null;
  /** It was written to the agent, which may or may not have taken it. */
  written: boolean;
  /** The session that must be read back before anything more is known. */
  doubt: string | null;
  /** Why it went another way than asked, or why its fate is unknown. */
  note: string | null;
  /** How often it has failed to get across, and why it did the last time. */
  failures: number;
  failure: string | null;
  createdAt: Instant;
  expiresAt: Instant | null;
  deliveredAt: Instant | null;
}

export function stateAt({ state, expiresAt }: Message, now: Instant): MessageState {
  return state === "queued" && expiresAt !== null && expiresAt <= now ? "expired" : state;
}

/** What a session is searched for, to tell whether the message reached it. */
export function markOf({ number }: Pick<Message, "number">): string {
  return `[Towline message ${number}]`;
}

/** For Towline's word to a seat. No id of a user's has a "#". */
export function noticeId(key: string): string {
  return `notice#${key}`;
}

export function isNotice({ id, mode }: Partial<Pick<Message, "id" | "mode">>): boolean {
  return mode === "notice" || id?.startsWith(noticeId("")) === true;
}

export function wordingOf(
  message: Pick<Message, "number" | "text"> & Partial<Pick<Message, "id" | "mode" | "sender">>,
): string {
  return `${markOf(message)} From ${isNotice(message) ? "Towline" : (message.sender ?? "the user")}:\n\n${message.text}`;
}

export function afterMiss({ failures }: Message, failure: string): Pick<Message, "failures" | "failure"> {
  return { failures: failures + 1, failure: oneLine(failure, 300) };
}

/** Why the mail in a launch's packet got no receipt. Undefined when it was cut short on purpose. */
export function whyUnreceived({ halt, progress: { turn, obstacle, jobs, ended } }: Launch): string | undefined {
  if (halt || ended === "stopped") return undefined;
  if (turn && "message" in turn) return turn.message;
  const failure = turn?.outcome === "failed" ? turn.failure : jobs.map(failureOf).find(Boolean);
  if (failure) return describeFailure(failure);
  return obstacle ? "Its worktree could not be used." : "Its host ended before the agent gave a receipt.";
}
