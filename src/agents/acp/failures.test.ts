import { expect, test } from "vitest";
import { END, say, scripted, update } from "./fixtures/scripted.ts";

const internal = (data) => ({ error: { code: -32603, message: "Internal error: rate limit, 401", data } });
const codex = (meta) => update("session_info_update", { _meta: { codex: meta } });
const retry = (codexErrorInfo) => codex({ error: { message: "Reconnecting", codexErrorInfo, willRetry: true } });
const rejected = { "_claude/rateLimit": { status: "rejected", resetsAt: 1_800_000_000 } };
const HIDDEN = [codex({ threadStatus: { type: "systemError" } }), say("The provider's words"), END];
const THROTTLE = { class: "transient", throttle: true };
const TRANSIENT = { class: "transient", throttle: false };

test.for([
  ["ACP's own code", [{ error: { code: -32000, message: "Authentication required" } }], { class: "credentials" }],
  ["OpenCode's text", [internal({ errorName: "APIError" })], { class: "unclassified" }],
  ["OpenCode's overflow", [internal({ errorName: "ContextOverflowError" })], { class: "overflow" }],
  ["Claude's throttle", [internal({ errorKind: "rate_limit" })], THROTTLE],
  [
    "Claude's limit",
    [update("usage_update", { used: 1, size: 2, _meta: rejected }), internal({ errorKind: "rate_limit" })],
    { class: "limit", resetsAt: 1_800_000_000_000 },
  ],
  ["Claude's credit", [internal({ errorKind: "billing_error" })], { class: "credit" }],
  ["Claude's model", [internal({ errorKind: "model_not_found" })], { class: "model" }],
  ["Claude's server", [internal({ errorKind: "server_error" })], TRANSIENT],
  ["Codex's limit", [internal({ codexErrorInfo: "usageLimitExceeded" })], { class: "limit", resetsAt: null }],
  ["Codex's end_turn", HIDDEN, { class: "unclassified" }],
  ["Codex's end_turn after a 429", [retry({ httpConnectionFailed: { httpStatusCode: 429 } }), ...HIDDEN], THROTTLE],
  ["Codex's end_turn after a 500", [retry("internalServerError"), ...HIDDEN], TRANSIENT],
  ["data of another shape", [internal("words")], { class: "unclassified" }],
  ["a refusal", [{ result: { stopReason: "refusal" } }], { class: "unclassified" }],
])("a failure is classified by fields alone: %s", async ([, steps, provider]) => {
  const { result } = scripted({ "session/prompt": [steps] }).start();
  expect(await result).toEqual({ outcome: "errored", message: expect.stringMatching(/\w/), provider });
});

test("a retry that succeeds is shown, and is no failure", async () => {
  const { host, result } = scripted({ "session/prompt": [[retry("internalServerError"), say("Done."), END]] }).start();
  expect(await result).toEqual({ outcome: "finished", summary: "Done." });
  expect(host.activities).toEqual(["Retrying: Reconnecting"]);
});
