import type { Closure } from "./account.ts";
import type { Cause } from "./cause.ts";
import { formatTime } from "./clock-time.ts";
import { MAX_RETRIES } from "./retry.ts";
import { type Instant, shortIdOf, type Task, type Wait } from "./task.ts";
import { oneLine } from "./text.ts";

const quoted = (message: string): string => (message ? ` (${oneLine(message, 200)})` : "");

export function explainProvider({ why, message }: Cause & { kind: "provider" }): string {
  const what = {
    exhausted: "the provider kept failing, and the automatic retries ran out",
    cancelled: "the provider failed, and you cancelled the automatic retry",
    disabled: "the provider failed, and automatic retries are disabled",
    limit: "a usage limit was reached, and the agent did not say when it resets",
    unclassified: "the agent failed in a way that Towline cannot classify",
  }[why];
  return what + quoted(message);
}

export function describeClosure(account: string, { why, model, message, until }: Closure, now: Instant): string {
  const what = {
    limit: `${account} has reached its usage limit for the model "${model}"`,
    credentials: `the credentials of ${account} were rejected`,
    credit: `${account} has no credit`,
    model: `${account} has no model "${model}"`,
    unclassified: `${account} failed three times in a row, in a way that Towline cannot classify`,
    "extra-usage": `${account} is past its subscription's limit, where usage is charged`,
  }[why];
  return `${what}${until === null ? "" : `, until ${formatTime(until, now)}`}${quoted(message)}`;
}

export function explainClosure(
  plan: string,
  { account, closure, advice }: Cause & { kind: "account" },
): { reason: string; fix: string } {
  const first = {
    limit: "`resume` is manual, so start the plan after that",
    credentials: `${advice}, then start the plan`,
    credit: "Add credit, then start the plan",
    model: "Name another with `task retry --agent` or `--edit`, or start the plan once it is back",
    unclassified: "Mend that, then start the plan",
    "extra-usage": "That needs your consent",
  }[closure.why];
  const fix = `towline plan start ${plan}${closure.why === "extra-usage" ? " --extra-usage" : ""}`;
  return { reason: `${describeClosure(account, closure, closure.since)}. ${first}`, fix };
}

export function explainWaitFor({ retries, spec }: Task, wait: Wait, now: Instant): string {
  if (wait.kind === "task")
    return `its worker is parked until ${shortIdOf(wait.task)} is delivered${quoted(wait.reason)}`;
  if (wait.kind === "seat") return "it has nothing to do";
  if (wait.kind === "replicas") return "waits for its replicas";
  if (wait.kind === "choice") return "it has passed, and waits to be compared";
  if (wait.kind === "join") return `${shortIdOf(wait.task)} is resolving the join that it is built on`;
  const time = formatTime(wait.until, now);
  if (wait.kind === "time") return `its worker is parked until ${time}${quoted(wait.reason)}`;
  if (wait.kind === "retry")
    return `the provider failed${quoted(retries?.message ?? "")}; retry ${(retries?.count ?? 0) + 1} of ${MAX_RETRIES} is at ${time}`;
  const { account, refusal } = wait;
  if (refusal.why === "closed") return `${describeClosure(account, refusal.closure, now)}; it goes on then`;
  if (refusal.why === "throttle")
    return `${account} is being throttled, so turns start one at a time; the next at ${time}`;
  const used = `${Math.round(refusal.usedPercent)}% of its window of ${refusal.window}`;
  return `${account} has used ${used}, and \`usageCeiling\` is ${spec.settings.usageCeiling}; it starts at ${time}`;
}

/** For a wait that may last days, or for ever. */
export function wayPast({ id, plan }: Task, wait: Wait): string | null {
  const refusal = wait.kind === "account" ? wait.refusal : undefined;
  if (refusal?.why === "closed" && refusal.closure.why === "extra-usage")
    return `towline plan start ${plan} --extra-usage`;
  return wait.kind === "task" || refusal?.why === "ceiling" ? `towline task retry ${id}` : null;
}
