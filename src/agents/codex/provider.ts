import type { LimitReport, LimitWindow, ProviderFailure } from "../../core/provider.ts";
import { oneLine, plural } from "../../core/text.ts";
import { failureOfStatus, THROTTLE, TRANSIENT, UNCLASSIFIED } from "../http-failure.ts";
import type { RateLimits, TurnError } from "./messages.ts";

export const CODEX_FAILURES = new Map<string, ProviderFailure>([
  ["contextWindowExceeded", { class: "overflow" }],
  ["modelNotFound", { class: "model" }],
  ["unauthorized", { class: "credentials" }],
  ["apiKeySpendLimitExceeded", { class: "credit" }],
  ["projectSpendLimitExceeded", { class: "credit" }],
  ["organizationSpendLimitExceeded", { class: "credit" }],
  ["rateLimitExceeded", THROTTLE],
  ["serverOverloaded", TRANSIENT],
  ["flexUnavailable", TRANSIENT],
  ["internalServerError", TRANSIENT],
]);

const CONNECTION_FAILURES = [
  "httpConnectionFailed",
  "responseStreamConnectionFailed",
  "responseStreamDisconnected",
  "responseTooManyFailedAttempts",
];

function spanOf(minutes: number): string {
  if (minutes % 1440 === 0) return plural(minutes / 1440, "day");
  return minutes % 60 === 0 ? plural(minutes / 60, "hour") : plural(minutes, "minute");
}

const isFull = ({ usedPercent }: LimitWindow): boolean => (usedPercent ?? 0) >= 100;

/** Undefined when the event says nothing about a window or credits, as it does with an API key. */
export function limitsOf(limits: RateLimits): LimitReport | undefined {
  const { limitId = "codex", limitName = limitId, credits } = limits;
  const suffix = limitId === "codex" ? "" : ` (${oneLine(limitName, 40)})`;
  const windows = (["primary", "secondary"] as const).flatMap((rank): LimitWindow[] => {
    if (!limits[rank]) return [];
    const { usedPercent, windowDurationMins: minutes, resetsAt } = limits[rank];
    return [
      { name: (minutes ? spanOf(minutes) : rank) + suffix, usedPercent, resetsAt: resetsAt ? resetsAt * 1000 : null },
    ];
  });
  if (!credits) return windows.length > 0 ? { windows, extraUsage: null } : undefined;
  // Codex spends credits, unasked, once a window is full.
  const whenOn = windows.some(isFull) ? "in-use" : "on";
  return { windows, extraUsage: credits.hasCredits || credits.unlimited ? whenOn : "off" };
}

/** Whether a reply may have broken off. Codex gives a broken stream no name of its own, so only its words tell. */
export function wasCutOff({ message, additionalDetails = "" }: TurnError): boolean {
  return /stream disconnected/.test(`${message} ${additionalDetails}`);
}

/** Codex has one name for a plan's limit and for no credit. A full window tells them apart, or else its words. */
function exhaustion({ message }: TurnError, windows: readonly LimitWindow[]): ProviderFailure {
  const full = windows.filter(isFull);
  if (full.length === 0 && !/usage limit/i.test(message)) return { class: "credit" };
  const resets = full.flatMap(({ resetsAt }) => resetsAt ?? []);
  return { class: "limit", resetsAt: resets.length > 0 ? Math.max(...resets) : null };
}

/** `windows` are those last reported. */
export function failureOf(error: TurnError, windows: readonly LimitWindow[]): ProviderFailure {
  const info = error.codexErrorInfo ?? "other";
  const [name = "other", details] = typeof info === "string" ? [info] : (Object.entries(info)[0] ?? []);
  if (name === "usageLimitExceeded") return exhaustion(error, windows);
  if (details?.httpStatusCode) return failureOfStatus(details.httpStatusCode);
  return (
    CODEX_FAILURES.get(name) ?? (CONNECTION_FAILURES.includes(name) || wasCutOff(error) ? TRANSIENT : UNCLASSIFIED)
  );
}
