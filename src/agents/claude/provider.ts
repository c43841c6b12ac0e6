import type { LimitReport, LimitWindow, ProviderFailure } from "../../core/provider.ts";
import { failureOfStatus, THROTTLE, TRANSIENT } from "../http-failure.ts";
import type { ClaudeResult, LimitInfo } from "./messages.ts";

function windowOf(type: string, utilization: number | undefined, resetsAt: number | undefined): LimitWindow {
  return {
    name: type.replace("five_hour", "5 hours").replace("seven_day", "7 days").replace(/_(.+)/, " ($1)"),
    family: /opus|sonnet|haiku/.exec(type)?.[0],
    usedPercent: utilization === undefined ? null : Math.round(utilization * 1000) / 10,
    resetsAt: resetsAt === undefined ? null : resetsAt * 1000,
  };
}

function extraUsageOf({ isUsingOverage, overageStatus }: LimitInfo): LimitReport["extraUsage"] {
  if (isUsingOverage) return "in-use";
  if (overageStatus === undefined) return null;
  return overageStatus === "rejected" ? "off" : "on";
}

/** Undefined when the event says nothing about a window or extra usage. */
export function limitsOf(info: LimitInfo): LimitReport | undefined {
  const { unifiedWindows = {}, rateLimitType: nearest, status, utilization, resetsAt } = info;
  const windows = Object.entries(unifiedWindows).flatMap(([type, one]) =>
    one ? [windowOf(type, one.utilization, one.resetsAt)] : [],
  );
  if (nearest && nearest !== "overage" && !unifiedWindows[nearest]) {
    windows.push(windowOf(nearest, utilization ?? (status === "rejected" ? 1 : undefined), resetsAt));
  }
  const extraUsage = extraUsageOf(info);
  return windows.length > 0 || extraUsage ? { windows, extraUsage } : undefined;
}

/** Whether a reply may have broken off. Only the words tell a lost connection from one that was never made. */
export function wasCutOff({ terminal_reason, api_error_status, result = "" }: ClaudeResult): boolean {
  return terminal_reason === "api_error" && !api_error_status && !/refused|ENOTFOUND|not logged in/i.test(result);
}

/** `error` is that of the last assistant message, and `info` the last word on limits. */
export function failureOf(
  result: ClaudeResult,
  error: string | undefined,
  info: LimitInfo | undefined,
): ProviderFailure {
  if (result.terminal_reason === "prompt_too_long" || result.terminal_reason === "blocking_limit")
    return { class: "overflow" };
  switch (error) {
    case "rate_limit":
      // A subscription's plain throttle is "rejected" too, but names no window.
      if (info?.status !== "rejected" || info.isUsingOverage || !(info.rateLimitType || info.resetsAt)) return THROTTLE;
      return { class: "limit", resetsAt: info.resetsAt === undefined ? null : info.resetsAt * 1000 };
    case "billing_error":
      return { class: "credit" };
    case "authentication_failed":
    case "oauth_org_not_allowed":
      return { class: "credentials" };
    case "model_not_found":
      return { class: "model" };
    case "server_error":
    case "overloaded":
      return TRANSIENT;
    default:
      return failureOfStatus(result.api_error_status);
  }
}
