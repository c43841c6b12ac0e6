import type { TaskSettings } from "./definition.ts";
import type { LimitReport, LimitWindow, ProviderFailure } from "./provider.ts";
import { backoff } from "./retry.ts";
import type { Instant } from "./task.ts";

/** Why no turn may start on an account, or on one model's pool of it. */
export interface Closure {
  why: "limit" | "credentials" | "credit" | "model" | "unclassified" | "extra-usage";
  /** Null for the whole account. */
  model: string | null;
  /** The provider's own words. */
  message: string;
  since: Instant;
  /** Null when only a person can reopen it. */
  until: Instant | null;
}

export interface Account {
  id: string;
  windows: LimitWindow[];
  extraUsage: LimitReport["extraUsage"];
  /** When the windows were last reported. */
  reportedAt: Instant | null;
  closures: Closure[];
  /** While throttled, turns start one at a time, further apart with each `level`. */
  throttle: { level: number; raisedAt: Instant; nextStartAt: Instant } | null;
  /** Unclassified failures in a row. */
  unclassified: number;
}

export const DEFAULT_MODEL = "default";
const MOST_UNCLASSIFIED = 3;

export function newAccount(id: string): Account {
  return { id, windows: [], extraUsage: null, reportedAt: null, closures: [], throttle: null, unclassified: 0 };
}

export function closuresAt({ closures }: Account, now: Instant): Closure[] {
  return closures.filter(({ until }) => until === null || until > now);
}

function closed(account: Account, closure: Closure): Account {
  const others = closuresAt(account, closure.since).filter((each) => !isSameClosure(each, closure));
  return { ...account, closures: [...others, closure] };
}

export interface FailedTurn {
  failure: ProviderFailure;
  message: string;
  model: string;
  startedAt: Instant;
}

export function afterFailedTurn(
  before: Account,
  { failure, message, model, startedAt }: FailedTurn,
  now: Instant,
  random: number,
): Account {
  const account = { ...before, unclassified: failure.class === "unclassified" ? before.unclassified + 1 : 0 };
  const closure = { message, since: now, until: null, model: null };
  switch (failure.class) {
    case "transient": {
      // Turns that were already running when the account was slowed tell nothing new.
      if (!failure.throttle || (account.throttle && startedAt < account.throttle.raisedAt)) return account;
      const level = (account.throttle?.level ?? -1) + 1;
      return { ...account, throttle: { level, raisedAt: now, nextStartAt: now + backoff(level, random) } };
    }
    case "limit":
      return failure.resetsAt === null
        ? account
        : closed(account, { ...closure, why: "limit", model, until: failure.resetsAt });
    case "model":
      return closed(account, { ...closure, why: "model", model });
    case "credentials":
    case "credit":
      return closed(account, { ...closure, why: failure.class });
    case "unclassified":
      return account.unclassified < MOST_UNCLASSIFIED ? account : closed(account, { ...closure, why: "unclassified" });
    case "overflow":
      return account;
  }
}

/** A turn that started at `startedAt` has had an answer from the provider. */
export function afterAnswer(account: Account, startedAt: Instant, now: Instant): Account {
  const { throttle } = account;
  if (!throttle || startedAt < throttle.raisedAt) return account;
  const level = throttle.level - 1;
  return {
    ...account,
    throttle:
      level < 0 ? null : { ...throttle, level, nextStartAt: Math.min(throttle.nextStartAt, now + backoff(level, 0)) },
  };
}

export function afterStart(account: Account, now: Instant, random: number): Account {
  const { throttle } = account;
  return throttle
    ? { ...account, throttle: { ...throttle, nextStartAt: now + backoff(throttle.level, random) } }
    : account;
}

export function afterReport(before: Account, report: LimitReport, now: Instant): Account {
  const kept = before.windows.filter(({ name }) => !report.windows.some((window) => window.name === name));
  const windows = [...kept, ...report.windows];
  const account = { ...before, windows, extraUsage: report.extraUsage ?? before.extraUsage, reportedAt: now };
  // A window that is used up says the same, and also for which models.
  if (report.extraUsage !== "in-use" || windowsAt(account, now).some(isUsedUp)) return account;
  const resets = report.windows.flatMap(({ resetsAt }) => (resetsAt !== null && resetsAt > now ? resetsAt : []));
  return closed(account, charging(resets.length > 0 ? Math.max(...resets) : null, now));
}

function isUsedUp({ usedPercent, resetsAt }: LimitWindow): boolean {
  return (usedPercent ?? 0) >= 100 && resetsAt !== null;
}

function charging(until: Instant | null, now: Instant): Closure {
  return { why: "extra-usage", model: null, message: "", since: now, until };
}

/** What a window said stops being true when it resets. */
export function windowsAt({ windows }: Account, now: Instant): LimitWindow[] {
  return windows.filter(({ resetsAt }) => resetsAt === null || resetsAt > now);
}

export interface Applicant extends Pick<TaskSettings, "usageCeiling" | "extraUsage"> {
  model: string;
  /** It has had no attempt. */
  isNew: boolean;
}

export type Refusal =
  | { why: "closed"; closure: Closure }
  | { why: "ceiling"; window: string; usedPercent: number; until: Instant }
  | { why: "throttle"; until: Instant };

/** Why a turn may not start on the account now. */
export function refusalOf(account: Account, applicant: Applicant, now: Instant): Refusal | undefined {
  const { model, isNew, usageCeiling, extraUsage } = applicant;
  // The default model may be of any family.
  const windows = windowsAt(account, now).filter(
    ({ family = "" }) => model === DEFAULT_MODEL || model.includes(family),
  );
  const charged = account.extraUsage === "on" || account.extraUsage === "in-use" ? windows.filter(isUsedUp) : [];
  const [closure] = [...closuresAt(account, now), ...charged.map(({ resetsAt }) => charging(resetsAt, now))]
    .filter((each) => (each.model ?? model) === model && !(each.why === "extra-usage" && extraUsage))
    .sort((a, b) => (b.until ?? Number.MAX_VALUE) - (a.until ?? Number.MAX_VALUE));
  if (closure) return { why: "closed", closure };
  for (const { name, usedPercent, resetsAt } of isNew && usageCeiling < 100 ? windows : []) {
    if (usedPercent !== null && resetsAt !== null && usedPercent >= usageCeiling)
      return { why: "ceiling", window: name, usedPercent, until: resetsAt };
  }
  const until = account.throttle?.nextStartAt ?? 0;
  return until > now ? { why: "throttle", until } : undefined;
}

export function isSameClosure(a: Pick<Closure, "why" | "model">, b: Pick<Closure, "why" | "model">): boolean {
  return a.why === b.why && a.model === b.model;
}

/** The user says that the cause of this closure is gone. If it is not, the next turn closes the account again. */
export function reopened(account: Account, lifted: Pick<Closure, "why" | "model">): Account {
  // Trying extra usage again would be charged. With no known end, though, nothing else would ever lift that.
  const closures = account.closures.filter(
    (each) => !isSameClosure(each, lifted) || (each.why === "extra-usage" && each.until !== null),
  );
  return { ...account, closures, unclassified: lifted.why === "unclassified" ? 0 : account.unclassified };
}
