import type { Failure } from "./cause.ts";
import { describeChanges, type Review } from "./review.ts";
import type { Instant } from "./task.ts";
import { plural } from "./text.ts";

export interface Job {
  kind: "setup" | "check" | "smoke" | "teardown" | "commit" | "reset";
  command: string;
  /** Null when it ran out of time. */
  exitCode: number | null;
  /** Null when it passed. */
  problem: string | null;
  excerpt: string;
  duration: number;
  log: string;
  /** How many tests its output says were executed. */
  tests?: number;
}

/** One run of a job, as a host tells it. */
export interface JobRun extends Job {
  /** It was run to explain another: for a second time, or on the parent. */
  trial?: "again" | "parent";
  /** For a failure: what it complained of, in a form that can be compared. */
  complaints?: string[];
}

/** All that is known of one job on a commit. */
export interface JobResult extends Job {
  /** It failed, and passed when it was run again. This is the log of the failure. */
  flaky?: string;
  /** It was not run, having passed on the same tree and in the same environment. */
  reused?: boolean;
  onParent?: { problem: string | null; same: boolean; tests?: number };
}

export type GuardKind =
  "scope" | "conflict-markers" | "secret" | "tests-removed" | "tests-disabled" | "tests-fewer" | "checks-loosened";

export interface GuardFinding {
  kind: GuardKind;
  path: string | null;
  line?: number;
  /** One line that says what was seen. It never holds a secret's value. */
  message: string;
  /** The user has passed the task in spite of it. */
  accepted?: boolean;
}

export type Verdict = "verified" | "unchecked" | "accepted" | "failed";

export interface Evidence {
  id: number;
  task: string;
  head: string;
  parent: string;
  contractHash: string;
  diffHash: string | null;
  /** `pending` while only the review is lacking. */
  verdict: Verdict | "pending";
  jobs: JobResult[];
  /** Null when the guards have not looked at it. */
  guards: GuardFinding[] | null;
  review: (Review & { by: string; attempt: number }) | null;
  /** For `accepted`: who passed it, and over what. */
  acceptance: { by: string; despite: string; note: string | null } | null;
  at: Instant;
}

export function failureOf(job: Job): Failure | undefined {
  if (job.problem === null || job.kind === "teardown" || job.kind === "reset") return undefined;
  return { kind: job.kind, command: job.command, problem: job.problem, excerpt: job.excerpt, log: job.log };
}

/** What else is worth knowing of a job than how it ended. */
export function notesOn({ problem, tests, flaky, reused, onParent }: JobResult): string[] {
  const there = onParent?.same ? "fails alike" : onParent?.problem ? "fails otherwise" : "passes";
  return [
    tests !== undefined &&
      `${plural(tests, "test")}${onParent?.tests === undefined ? "" : `, ${onParent.tests} on the parent`}`,
    flaky && "flaky",
    reused && "reused",
    problem && onParent && `${there} on the parent`,
  ].flatMap((note) => note || []);
}

export function describeFinding({ path, line, message }: Omit<GuardFinding, "kind">): string {
  return path === null ? message : `${path}${line ? `:${line}` : ""}: ${message}`;
}

/** Lines move with a restack. */
export function isSameFinding(one: GuardFinding, other: GuardFinding): boolean {
  return (
    one.kind === other.kind && one.path === other.path && (one.kind === "tests-fewer" || one.message === other.message)
  );
}

export function guardFailure(all: readonly GuardFinding[]): Failure | undefined {
  const findings = all.filter(({ accepted }) => !accepted);
  const [first] = findings;
  if (!first) return undefined;
  return {
    kind: "guard",
    command: [...new Set(findings.map(({ kind }) => kind))].join(", "),
    problem: describeFinding(first) + (findings.length > 1 ? ` (and ${findings.length - 1} more)` : ""),
    excerpt: findings.map(describeFinding).join("\n"),
    log: null,
  };
}

export function reviewFailure(review: Evidence["review"]): Failure | undefined {
  if (!review || review.approved) return undefined;
  const problem = review.changes[0]?.problem ?? review.summary;
  return { kind: "review", command: review.by, problem, excerpt: describeChanges(review), log: null };
}

/** The verdict on a commit that nothing stands against. */
export function passingVerdict(jobs: readonly Job[]): Verdict {
  return jobs.some(({ kind }) => kind !== "setup") ? "verified" : "unchecked";
}

/** What stands against a commit. A failure that it has inherited comes last, since no repair is paid for that. */
export function objectionTo(
  { jobs, guards, review }: Pick<Evidence, "jobs" | "guards" | "review">,
  isInherited: (job: JobResult) => boolean,
): { failure: Failure; inherited: boolean } | undefined {
  const failed = jobs.find(failureOf);
  const [check, guard] = [failed && failureOf(failed), guardFailure(guards ?? [])];
  const inherited = failed !== undefined && isInherited(failed);
  if (check && !(inherited && guard)) return { failure: { ...check, also: guard }, inherited };
  const failure = guard ?? reviewFailure(review);
  return failure && { failure, inherited: false };
}
