import type { Unavailable } from "./forge.ts";
import type { Instant } from "./task.ts";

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

export function isUnavailable(value: unknown): value is Unavailable {
  return typeof value === "object" && value !== null && "unavailable" in value;
}

export function describeForgeError({ kind, message }: ForgeError): string {
  const advice: Partial<Record<FailureKind, string>> = {
    outage: "The forge cannot be reached; try again later. A stored plan goes on meanwhile with `towline plan start`.",
    "rate-limit": "Try again then. With a token the limit is far higher than with none.",
    credentials: "The forge wants a valid token.",
    "not-found": "Check the name, the `forge` setting, and that the token may see the repository.",
  };
  return `${message.replace(/\.?$/, ".")} ${advice[kind] ?? ""}`.trim();
}

/** For `catch`: what is not there or not shown becomes a value, while an outage or a limit still rejects. */
export function asUnavailable(error: unknown): Unavailable {
  if (error instanceof ForgeError && (error.kind === "not-found" || error.kind === "refused"))
    return { unavailable: error.message };
  throw error;
}
