import type { Failure } from "./cause.ts";
import { complaintsOf, excerptOf } from "./excerpt.ts";
import type { Check, Checks } from "./forge.ts";
import type { Instant } from "./task.ts";
import { listOf, oneLine } from "./text.ts";

/** What Towline makes of a pull request's checks. */
export type CiVerdict =
  /** `missing`: none has started, and none is required. */
  | { kind: "passed" | "missing" | "pending" | "accepted" | "conflict" }
  | { kind: "unreadable"; why: string }
  /** `overdue` never started or never ended, and has no names when none has run. `stopped` were cancelled or lost their machine, and cannot be run again. */
  | { kind: "overdue" | "stopped" | "failed"; names: string[] }
  | { kind: "inherited"; names: string[]; from: string };

export interface Ci {
  /** When the present head got its present target. */
  since: Instant;
  verdict: CiVerdict | null;
  /** On the present head. Each is stored before it is asked for, so that none is asked for twice. */
  reruns: { name: string; job: number; at: Instant }[];
  /** Some head of it has had a check. */
  isChecked?: boolean;
  /** A hash of the checks that were last found `stopped`. */
  diagnosed?: string;
  /** The head that the user has passed in spite of its checks. */
  accepted: string | null;
  /** Checks that no repair could mend, and that the user has passed on later heads too. */
  waived?: string[];
  /** The head that was last known to be in the merge queue or armed, and from when. */
  landing?: { head: string; since: Instant };
  /** Since the user last retried the task. Passing does not reset it, so checks that flap use it up too. */
  repairs: number;
  /** A hash of each failure that has had its repair. */
  repaired: string[];
}

export const NO_CI: Ci = { since: 0, verdict: null, reruns: [], accepted: null, repairs: 0, repaired: [] };

const MINUTE = 60_000;
/** How long a forge may take to show that an optional check has begun. */
const GRACE = MINUTE / 2;
/** The same, for one that is known to be coming: it was asked for, or ran on an earlier head. */
const LONG_GRACE = 5 * MINUTE;
/** How long a failure waits for the other checks, so that all make one repair. */
const STRAGGLERS = 60 * MINUTE;
/** GitHub ends a job after this. */
const LONGEST_RUN = 360 * MINUTE;

export interface CiFacts {
  checks: Checks;
  conflicts: boolean;
  ci: Ci;
  /** The repository shows signs of having checks. */
  hasCi: boolean;
  /** How long a required check has to start. */
  timeout: number;
  now: Instant;
}

const namesOf = (checks: readonly Check[]): string[] => [...new Set(checks.map(({ name }) => name))];

/** The verdict, or the checks that have failed and are now to be diagnosed. */
export function judgeChecks({ checks, conflicts, ci, hasCi, timeout, now }: CiFacts): CiVerdict | Check[] {
  if (conflicts) return { kind: "conflict" };
  if (checks.state === "passed") return { kind: "passed" };
  if (ci.accepted === checks.commit) return { kind: "accepted" };
  if (checks.state === "unreadable") return { kind: "unreadable", why: checks.why };

  const age = now - ci.since;
  const counts = (name: string): boolean => !ci.waived?.includes(name);
  // The old run stays in the list until the new one shows.
  const isRunning = ({ state, job }: Check): boolean =>
    state === "pending" || ci.reruns.some((rerun) => rerun.job === job && now - rerun.at < LONG_GRACE);
  const counted = checks.checks.filter(({ name }) => counts(name));
  const running = counted.filter(isRunning);
  const failed = counted.filter((check) => !isRunning(check) && check.state !== "passed");
  const absent = checks.absent.filter(counts);
  if (failed.length > 0 && (running.length === 0 || age >= STRAGGLERS)) return failed;
  if (running.length > 0) return age < LONGEST_RUN ? { kind: "pending" } : { kind: "overdue", names: namesOf(running) };
  if (absent.length > 0) return age < timeout ? { kind: "pending" } : { kind: "overdue", names: absent };
  if (checks.checks.length + checks.absent.length > 0) return { kind: "accepted" };
  if (ci.isChecked) return age < Math.min(LONG_GRACE, timeout) ? { kind: "pending" } : { kind: "overdue", names: [] };
  return { kind: hasCi && age < Math.min(GRACE, timeout) ? "pending" : "missing" };
}

/** The checks of something that a task is built on. */
export interface Below {
  name: string;
  checks: readonly Check[];
}

/**
 * How a failed check does under the task. Its parents have the say where they run that check, since one may have mended
 * what the base has broken.
 */
export function stateBelow(
  { name }: Check,
  parents: readonly Below[],
  base: Below,
): { state: "failed" | "pending"; from: string } | undefined {
  const having = (some: readonly Below[], state?: Check["state"]): Below[] =>
    some.filter(({ checks }) => checks.some((check) => check.name === name && (state ?? check.state) === check.state));
  const below = having(parents).length > 0 ? parents : [base];
  for (const state of ["failed", "pending"] as const) {
    const [first] = having(below, state);
    if (first) return { state, from: first.name };
  }
  return undefined;
}

export function awaitsBelow({ since }: Ci, now: Instant): boolean {
  return now - since < STRAGGLERS;
}

/** Only the words of a runner, a registry or a package manager. A test may well print "connection refused". */
const INFRASTRUCTURE = new RegExp(
  [
    /runner has received a shutdown signal|runner.{0,80} lost communication|not acquired by runner/,
    /No space left on device|Failed to (resolve|download) action|toomanyrequests: /,
    /npm (ERR!|error) (code )?(E5\d\d|ECONNRESET|ETIMEDOUT|EAI_AGAIN|network)\b/,
    /Temporary failure (in name resolution|resolving)|fatal: unable to access '.*': (Could not resolve|.*error: 5\d\d)/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "i",
);
/** After one of those, it shows that the job got past the trouble, and failed on the code. */
const FAULT = /Assertion|\bFAIL(ED)?\b|\b[1-9]\d* (tests? )?fail|^not ok\b|panicked at|\berror(\[| TS)\w/m;

export interface FailedCheck extends Check {
  /** Null when the forge has none to give. */
  log: string | null;
}

export function isInfrastructure({ state, summary, log }: FailedCheck): boolean {
  const lines = `${summary}\n${log?.slice(-20_000) ?? ""}`.split("\n");
  const last = lines.findLastIndex((line) => INFRASTRUCTURE.test(line));
  return state === "cancelled" || (last >= 0 && !FAULT.test(lines.slice(last + 1).join("\n")));
}

const MOST_LOGS = 8;

/** GitHub stamps each line, and ends each log with the runner's own tidying. */
function telling({ log, summary }: FailedCheck): string {
  const plain = log?.replace(/^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z /gm, "");
  return plain?.split(/^Post job cleanup\.$/m)[0]?.trim() || summary;
}

export function ciFailure(failed: readonly FailedCheck[]): Failure {
  const parts = failed.map((check, index) => {
    const text = index < MOST_LOGS ? excerptOf(telling(check)) : "[Its log is cut.]";
    return [`--- ${oneLine(check.name, 200)}${check.url ? ` (${oneLine(check.url, 300)})` : ""}`, text].join("\n");
  });
  const command = oneLine(listOf(namesOf(failed)), 300);
  return { kind: "ci", command, problem: "failed", excerpt: parts.slice(0, 100).join("\n\n"), log: null };
}

/** Equal for two runs that complain of the same things. Undefined when none says anything. */
export function complaintsIn(failed: readonly FailedCheck[]): string[] | undefined {
  if (failed.every((check) => telling(check) === "")) return undefined;
  return failed.map((check) => JSON.stringify([check.name, complaintsOf(telling(check)).sort()])).sort();
}

/** Whether the pull request cannot turn green without a person. */
export function needsPerson(verdict: CiVerdict | null): boolean {
  return verdict !== null && ["conflict", "overdue", "stopped", "inherited", "unreadable"].includes(verdict.kind);
}

export function describeVerdict(verdict: CiVerdict, target: string): string {
  const names = "names" in verdict ? oneLine(listOf(verdict.names), 300) : "";
  switch (verdict.kind) {
    case "passed":
      return "its checks pass";
    case "missing":
      return "no check has run on it";
    case "pending":
      return "its checks have not ended";
    case "accepted":
      return "you accepted it in spite of its checks";
    case "conflict":
      return `it conflicts with ${target}`;
    case "unreadable":
      return `its checks cannot be read: ${oneLine(verdict.why, 200)}`;
    case "overdue":
      return `${names || "the checks that an earlier head had"} did not start or end in time`;
    case "stopped":
      return `${names} was cancelled or lost its machine, and running it again did not help or is not possible`;
    case "failed":
      return `${names} failed`;
    case "inherited":
      return `${names} fails on ${verdict.from} too, so it is not repaired`;
  }
}
