import type { Unavailable } from "../core/forge.ts";
import { ForgeError } from "../core/forge-error.ts";

export { type FailureKind, ForgeError, isUnavailable } from "../core/forge-error.ts";

/** For `catch`: what is not there or not shown becomes a value, while an outage or a limit still rejects. */
export function asUnavailable(error: unknown): Unavailable {
  if (error instanceof ForgeError && (error.kind === "not-found" || error.kind === "refused"))
    return { unavailable: error.message };
  throw error;
}
