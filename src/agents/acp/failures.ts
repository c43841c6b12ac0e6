import type { RequestError } from "@agentclientprotocol/sdk";
import type { ProviderFailure } from "../../core/provider.ts";
import { CODEX_FAILURES } from "../codex/provider.ts";
import { THROTTLE, TRANSIENT, UNCLASSIFIED } from "../http-failure.ts";
import { type CodexErrorInfo, readErrorData, type Update } from "./messages.ts";

const AUTH_REQUIRED = -32000;

const BY_NAME = new Map<string | undefined, ProviderFailure>([
  // The Claude Code bridge's `errorKind`.
  ["rate_limit", THROTTLE],
  ["overloaded", TRANSIENT],
  ["server_error", TRANSIENT],
  ["authentication_failed", { class: "credentials" }],
  ["billing_error", { class: "credit" }],
  ["model_not_found", { class: "model" }],
  // The Codex bridge's `codexErrorInfo`.
  ["usageLimitExceeded", { class: "limit", resetsAt: null }],
  ...CODEX_FAILURES,
  // OpenCode's `errorName`. Nearly all its failures are an `APIError`, and differ only in their text.
  ["ContextOverflowError", { class: "overflow" }],
]);

function codexFailure(info: CodexErrorInfo): ProviderFailure {
  if (typeof info !== "object") return BY_NAME.get(info) ?? UNCLASSIFIED;
  const status = Object.values(info)[0]?.httpStatusCode;
  if (status === 429) return THROTTLE;
  if (status === 401) return { class: "credentials" };
  return status === undefined || status >= 500 ? TRANSIENT : UNCLASSIFIED;
}

export function failureOf(error: RequestError): ProviderFailure {
  if (error.code === AUTH_REQUIRED) return { class: "credentials" };
  const { errorKind, errorName, codexErrorInfo } = readErrorData(error.data);
  return BY_NAME.get(errorKind ?? errorName) ?? codexFailure(codexErrorInfo);
}

/** Some agents leave the message at "Internal error", and give the reason in the data. */
export function wordsOf(error: RequestError): string {
  const { message, details } = readErrorData(error.data);
  const reason = message ?? details;
  return reason && !error.message.includes(reason) ? `${error.message}: ${reason}` : error.message;
}

/** What the bridges tell of a failure in their updates, and leave out of a prompt's answer. */
export class FailureSigns {
  private limit?: ProviderFailure;
  private lastRetry: CodexErrorInfo;
  private broken = false;

  update(update: Update): void {
    if (update.sessionUpdate === "usage_update") {
      const { status, resetsAt } = update._meta?.["_claude/rateLimit"] ?? {};
      if (status === "rejected") this.limit = { class: "limit", resetsAt: resetsAt ? resetsAt * 1000 : null };
      else if (status) this.limit = undefined;
    } else if (update.sessionUpdate === "session_info_update") {
      const { threadStatus, error } = update._meta.codex;
      if (error) this.lastRetry = error.codexErrorInfo;
      if (threadStatus?.type === "systemError") this.broken = true;
      else if (threadStatus?.type === "active") this.broken = false;
    } else if (update.sessionUpdate === "tool_call") {
      this.lastRetry = undefined;
    }
  }

  of(error: RequestError): ProviderFailure {
    const failure = failureOf(error);
    return failure === THROTTLE ? (this.limit ?? failure) : failure;
  }

  /** The Codex bridge answers `end_turn` after most failures, and gives the error as the agent's last words. */
  hidden(): ProviderFailure | undefined {
    return this.broken ? codexFailure(this.lastRetry) : undefined;
  }
}
