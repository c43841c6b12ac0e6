import type { Unavailable } from "../core/forge.ts";
import type { Instant } from "../core/task.ts";

/** After `outcome-unknown` a write may have happened: read it back. After any other kind it did not. */
export type FailureKind = "outage" | "rate-limit" | "credentials" | "not-found" | "refused" | "outcome-unknown";

export class ForgeError extends Error {
  constructor(
    readonly kind: FailureKind,
    message: string,
    /** When a rate limit ends. */
    readonly retryAt: Instant | null = null,
  ) {
    super(message);
  }
}

/** For `catch`: what is not there or not shown becomes a value, while an outage or a limit still rejects. */
export function asUnavailable(error: unknown): Unavailable {
  if (error instanceof ForgeError && (error.kind === "not-found" || error.kind === "refused"))
    return { unavailable: error.message };
  throw error;
}

export function isUnavailable(value: unknown): value is Unavailable {
  return typeof value === "object" && value !== null && "unavailable" in value;
}
