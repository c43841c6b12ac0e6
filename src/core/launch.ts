import type { TurnEnd } from "./attempt.ts";
import type { Cause, Failure } from "./cause.ts";
import type { TaskSettings } from "./definition.ts";
import type { JobRun } from "./evidence.ts";
import type { Environment } from "./plan.ts";
import type { LimitReport } from "./provider.ts";
import { isPulseEvent, type Pulse, type PulseEvent, pulseAfter } from "./pulse.ts";
import type { Parking } from "./question.ts";
import { ownerIdOf, replicaNumberOf } from "./replica-id.ts";
import type { ReviewResult } from "./review.ts";
import { type Instant, shortIdOf } from "./task.ts";
import { fillTemplate } from "./text.ts";
import type { Counted, UsageDelta } from "./usage.ts";
import { describePath } from "./whereabouts.ts";

export interface Worktree {
  id: number;
  plan: string;
  base: number;
  /**
   * Null for a check worktree, which is shared by the verifications of one `pool`, for one that was made ahead and
   * that its task has not taken yet, and for the one of `plan open`.
   */
  task: string | null;
  epoch: number;
  pool: string | null;
  machine: string;
  /** On that machine. */
  path: string;
  /** The value of `{{worktree}}`. */
  name: string;
  port: number | null;
  /** Written into the folder, as proof that this home made it. */
  token: string;
  /** Those of its last use, for `teardown`. */
  settings: TaskSettings;
  /** A state of it that holds nothing unsaved. */
  saved: string | null;
  /** The commit that its branch was last put at, or collected from. */
  at: string | null;
  usedAt: Instant;
  /** `update` brings it to its task's moved branch. `tidy` removes it only if it is clean, and is tried only once. */
  owed: "save" | "remove" | "update" | "tidy" | null;
  /** Why what is owed could not be done. It is tried again when the plan is next woken. */
  warning: string | null;
  removed: boolean;
}

/** Whether something is still to be done with it that has not been tried, and failed. */
export function isAwaitingRelease({ owed, warning }: Worktree): boolean {
  return owed !== null && warning === null;
}

export function warningOf(worktree: Worktree): string[] {
  return worktree.warning ? [`${describePath(worktree)} is kept as it is: ${worktree.warning}`] : [];
}

/** What a host writes to its journal. Readers skip the types that they do not know. */
export type HostEvent = { at?: Instant } & (
  | { type: "spawned"; pid: number; start: string }
  | { type: "activity"; text: string }
  | { type: "job"; job: JobRun }
  | { type: "turn-started"; command: string }
  | PulseEvent
  | { type: "session"; id: string }
  | { type: "session-replaced" }
  /** With no `message`, these are about the packet and the mail in it. */
  | { type: "sending" | "received"; message?: string }
  /** A steer was not written to the agent, and never will be. */
  | { type: "declined"; message: string; why: string }
  | { type: "read-back"; found: string[] | null }
  | { type: "usage"; delta: UsageDelta; counters?: unknown }
  | { type: "limits"; report: LimitReport }
  /** The agent's working time so far, in milliseconds. */
  | { type: "worked"; time: number }
  /** With a `request`, the turn is held until the host is given the answer. */
  | { type: "question"; text: string; choices: string[]; request?: number }
  | { type: "parked"; parking: Parking }
  | { type: "turn-ended"; turn: TurnEnd; counted?: Counted }
  /** The branch is at `head`. With a `failure`, some work is not in it. */
  | { type: "committed"; head: string; failure: Failure | null }
  /** The worktree holds work that must be saved before it is reset or removed. */
  | { type: "unsaved"; commit: string }
  /** What a running worker has so far, as a commit at `DRAFT_REF`. */
  | { type: "draft"; commit: string }
  | { type: "reviewed"; result: ReviewResult }
  /** What a seat's agent gave through its schema. */
  | { type: "answered"; value: unknown }
  | { type: "updated"; commit: string }
  | { type: "removed" }
  | { type: "obstacle"; cause: Cause }
  /** No host writes this. It stands for a line that cannot be read. */
  | { type: "torn" }
  /** `lapse` says how its machine's lease had a part in that. */
  | { type: "ended"; how: "done" | "stopped" | "lost"; lapse?: string }
);

/** All that a launch's journal has said so far. */
export interface Progress {
  activity?: string;
  jobs: JobRun[];
  turnStarted?: boolean;
  /** From the start of its turn on. Unknown for a host that is too old to report it. */
  pulse?: Pulse;
  session?: string;
  packetReceived?: boolean;
  askedPermit?: boolean;
  parked?: Parking;
  found?: string[] | null;
  turn?: TurnEnd;
  committed?: { head: string; failure: Failure | null };
  unsaved?: string;
  reviewed?: ReviewResult;
  answer?: { value: unknown };
  updated?: string;
  removed?: boolean;
  obstacle?: Cause;
  torn?: boolean;
  ended?: "done" | "stopped" | "lost";
  endedAt?: Instant;
  lapse?: string;
}

/** One start of a host. It is stored before the spawn, and stays open until its result has been acted on. */
export interface Launch {
  id: string;
  plan: string;
  task: string | null;
  generation: number;
  purpose:
    | "attempt"
    | "read-back"
    | "verify"
    | "review"
    | "baseline"
    | "combine"
    | "view"
    | "prepare"
    | "release"
    | "reset";
  worktree: number;
  machine: string;
  attempt: number | null;
  combination: number | null;
  /** What its jobs run on. */
  commit: string | null;
  /** Of the environment that it was started with, for the reuse of its results. */
  environmentHash: string;
  /** How much of the journal `progress` covers, in bytes. */
  offset: number;
  progress: Progress;
  open: boolean;
  /** The account that its turn runs on. */
  account: string | null;
  /** Why its turn is to be interrupted. */
  halt: "mail" | "interrupted" | "stopped" | "budget" | "extra-usage" | null;
  startedAt: Instant;
  /** Its journal and logs have been removed. */
  expired: boolean;
}

/** Which of its machine's slots a launch takes, if any. */
export function slotKindOf({ purpose }: Pick<Launch, "purpose">): "agent" | "check" | undefined {
  if (purpose === "attempt" || purpose === "review") return "agent";
  return ["release", "read-back", "view", "prepare"].includes(purpose) ? undefined : "check";
}

export function advance(progress: Progress, event: HostEvent): Progress {
  const { pulse } = progress;
  if (isPulseEvent(event)) return { ...progress, pulse: pulseAfter(pulse, event, event.at ?? 0) };
  switch (event.type) {
    case "activity":
      return { ...progress, activity: event.text };
    case "job":
      return { ...progress, jobs: [...progress.jobs, event.job] };
    case "turn-started":
      return { ...progress, turnStarted: true };
    case "session":
      return { ...progress, session: event.id };
    case "session-replaced":
      // The process that could not resume has gone, and another takes the turn.
      return { ...progress, session: undefined, pulse: pulse && { ...pulse, exit: null } };
    case "received":
      return event.message ? progress : { ...progress, packetReceived: true };
    case "question":
      return event.request === undefined ? progress : { ...progress, askedPermit: true };
    case "parked":
      return { ...progress, parked: event.parking };
    case "read-back":
      return { ...progress, found: event.found };
    case "turn-ended":
      return { ...progress, turn: event.turn };
    case "committed":
      return { ...progress, committed: { head: event.head, failure: event.failure } };
    case "unsaved":
      return { ...progress, unsaved: event.commit };
    case "reviewed":
      return { ...progress, reviewed: event.result };
    case "answered":
      return { ...progress, answer: { value: event.value } };
    case "updated":
      return { ...progress, updated: event.commit };
    case "removed":
      return { ...progress, removed: true };
    case "obstacle":
      return { ...progress, obstacle: event.cause };
    case "torn":
      return { ...progress, torn: true };
    case "ended": {
      // The missing line may be that of a failed check, so what is left must not count as the whole.
      const ended = progress.torn && event.how === "done" ? "lost" : event.how;
      return { ...progress, ended, endedAt: event.at, ...(event.lapse && { lapse: event.lapse }) };
    }
    default:
      return progress;
  }
}

/** What a worktree's agents and jobs get on top of the plan's environment. */
export function variablesOf(
  { plan, task, settings, port, name }: Worktree,
  shortId = task && shortIdOf(task),
): Environment {
  const own = Object.entries(settings.env).map(([key, value]) => [
    key,
    fillTemplate(value, { port: String(port), worktree: name }),
  ]);
  // A script must do for a replica just what it would for the task.
  const replica = replicaNumberOf(shortId ?? "");
  return {
    ...Object.fromEntries(own),
    TOWLINE_PLAN: plan,
    ...(shortId && { TOWLINE_TASK: ownerIdOf(shortId) }),
    ...(replica > 0 && { TOWLINE_REPLICA: String(replica) }),
  };
}

/** What `task logs --log` takes, for the path of a log in a launch's folder. */
export function logIdOf(path: string): string {
  return path
    .split("/")
    .slice(-2)
    .join("-")
    .replace(/\.log$/, "");
}
