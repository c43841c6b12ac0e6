import type { ProviderFailure } from "../core/provider.ts";

export const TRANSIENT: ProviderFailure = { class: "transient", throttle: false };
export const THROTTLE: ProviderFailure = { class: "transient", throttle: true };
export const UNCLASSIFIED: ProviderFailure = { class: "unclassified" };

/** For a failure of which the agent tells only the HTTP status. A 403 or 404 has too many causes to name one. */
export function failureOfStatus(status: number | undefined): ProviderFailure {
  if (status === 401) return { class: "credentials" };
  if (status === 402) return { class: "credit" };
  if (status === 429) return THROTTLE;
  return status === 408 || (status ?? 0) >= 500 ? TRANSIENT : UNCLASSIFIED;
}
