import { formatTime } from "./clock-time.ts";
import type { Pause } from "./delivery.ts";
import type { Explanation } from "./explain.ts";
import type { ForgeError } from "./forge-error.ts";
import type { Instant } from "./task.ts";
import { oneLine, withoutStop } from "./text.ts";

/** When a base's pull requests, gates and issues are next read. */
export interface Watch {
  /** The base's. */
  id: number;
  plan: string;
  /** Null while there is nothing to watch, or a person must act first. */
  dueAt: Instant | null;
  changedAt: Instant;
  /** A command has asked for everything to be read, the issues too. */
  isWoken: boolean;
  pause: Pause | null;
}

const SECOND = 1000;
const SHORTEST = 2 * SECOND;
const LONGEST = { awaited: 30 * SECOND, atRest: 120 * SECOND };
/** GitHub charges a point for 25 pull requests. At this pace they take 7.2% of the hour's 5,000. */
const PER_PULL_REQUEST = 400;
/** Long enough for a night without a network. */
const LONGEST_OUTAGE = 12 * 3600 * SECOND;

/** A reading that is this much overdue is not going to be made. */
export const WATCH_LATE = 60 * SECOND;

export interface Pace {
  quietFor: number;
  pullRequests: number;
  /** Checks or a merge are under way. */
  isAwaited: boolean;
}

/** The longer nothing has changed, the longer until the next reading. */
export function watchInterval({ quietFor, pullRequests, isAwaited }: Pace): number {
  const backedOff = Math.min(quietFor / 4, isAwaited ? LONGEST.awaited : LONGEST.atRest);
  return Math.round(Math.max(SHORTEST, backedOff, pullRequests * PER_PULL_REQUEST));
}

/** Undefined for a failure that trying again would not mend. */
export function pauseAfter(
  { kind, message, retryAt }: ForgeError,
  before: Pause | null,
  now: Instant,
): Pause | undefined {
  if (kind === "refused" || kind === "not-found") return undefined;
  const since = before?.since ?? now;
  if (kind === "credentials" || now - since >= LONGEST_OUTAGE) return { message, since, until: null };
  const wait = Math.min(Math.max(SECOND, (now - since) / 2), LONGEST.atRest);
  return { message, since, until: Math.round(Math.max(retryAt ?? 0, now + wait)) };
}

export function isPaused(pause: Pause | null | undefined, now: Instant): boolean {
  return Boolean(pause) && (pause?.until ?? Infinity) > now;
}

export function explainPause(plan: string, what: string, { message, until }: Pause, now: Instant): Explanation {
  const reason = `${what} is paused: ${withoutStop(oneLine(message, 300))}`;
  return until === null
    ? { reason, fix: `towline plan start ${plan}` }
    : { reason: `${reason}; it is tried again at ${formatTime(until, now)}`, fix: null };
}
