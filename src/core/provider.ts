import type { Instant } from "./task.ts";

/** Why a provider failed a turn, as the protocol's own fields tell it. */
export type ProviderFailure =
  /** An overload, a 5xx, a dropped stream or a refused connection; or a `throttle`, which concerns the whole account. */
  | { class: "transient"; throttle: boolean }
  /** A subscription's window is used up. `resetsAt` is null when the agent did not say. */
  | { class: "limit"; resetsAt: Instant | null }
  | { class: "credentials" | "credit" | "model" | "overflow" | "unclassified" };

/** One of a subscription's rolling limits. */
export interface LimitWindow {
  /** Such as "5 hours" or "7 days". A later report with the same name replaces this one. */
  name: string;
  /** For a window of some models alone: the word that their names have, such as "opus". */
  family?: string;
  /** Null when the agent gave only the window's state. */
  usedPercent: number | null;
  resetsAt: Instant | null;
}

/** What an agent has just said about its account's limits. */
export interface LimitReport {
  windows: LimitWindow[];
  /** Paid usage past the subscription's limits. `in-use` means that requests are being charged now. Null when not told. */
  extraUsage: "off" | "on" | "in-use" | null;
}
