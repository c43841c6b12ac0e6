import type { AgentSpec, TaskSettings } from "../core/definition.ts";
import type { Environment } from "../core/plan.ts";
import type { Parking } from "../core/question.ts";
import type { MergeWork } from "../git/resolution.ts";
import type { WorktreeSpec } from "../git/worktree.ts";
import { TRANSCRIPT } from "../system/home.ts";

/** A host may outlive an upgrade of the controller, so nothing here is ever removed or given a new meaning. */
export const PROTOCOL_VERSION = 1;

export interface TurnRequest {
  agent: AgentSpec;
  packet: string;
  /** The session to continue, its driver's counters, and the packet for a new session that has to take its place. */
  resume: { session: string; counters: unknown; handover: string } | null;
  costLimit: number | null;
  /** A budget is watching its time, which is then reported every second. */
  timed: boolean;
}

export interface AttemptWork {
  kind: "attempt";
  branch: string;
  parent: string;
  /** The task's last collected commit. */
  head: string | null;
  /** An earlier turn may have left work that is nowhere else, so the worktree must still be there. */
  holdsWork: boolean;
  /** Null when the turn has ended already, and only its work is left to commit. */
  turn: TurnRequest | null;
  commitMessage: string;
  /** For a `resolve` attempt. With `mayBeDone`, a merge that is found committed needs no turn. */
  merge?: MergeWork & { mayBeDone: boolean };
  /** Tell of the worker's drafts, since other tasks may collide with them. */
  drafts?: boolean;
}

export interface CheckJob {
  kind: "check" | "smoke";
  command: string;
  env?: Environment;
  /** It is not run again when it fails. */
  once?: boolean;
}

export interface VerifyWork {
  kind: "verify";
  commit: string;
  /** The first that fails ends the verification. */
  jobs: CheckJob[];
  /** A failure of one of `shared` is tried there. So is a job that ran tests, unless it is `counted` there already. */
  parent?: { commit: string; shared: string[]; counted: string[] };
}

export interface ReviewWork {
  kind: "review";
  commit: string;
  turn: TurnRequest;
  acceptance: string[];
}

/** A turn of a seat's agent, which reads as a reviewer does. With `steers`, it also has Towline's own tools. */
export interface SeatWork {
  kind: "seat";
  commit: string;
  turn: TurnRequest;
  schema: object;
  steers: boolean;
}

export interface ViewWork {
  kind: "view";
  commit: string;
}

/** Makes a task's worktree before its first attempt, at a commit that its parent is likely to be near. */
export interface PrepareWork {
  kind: "prepare";
  commit: string;
}

export interface ReleaseWork {
  kind: "release";
  /** The snapshot that is known to be saved. Null for a worktree that holds nobody's work. */
  saved: string | null;
  remove: boolean;
  /** The commit that it was last collected at, which is saved too. */
  collected?: string;
  /** It is left as it is unless it is clean, on this branch and at this head. */
  only?: { branch: string; head: string | null };
  /** Where to put it once it is saved. */
  update?: { branch: string; commit: string };
}

export interface ResetWork {
  kind: "reset";
  commit: string;
  /** Null when all that is owed is the proof. */
  command: string | null;
  /** The worktrees that must first be proved to have no process. */
  doubts: { path: string; name: string }[];
}

export interface ReadBackWork {
  kind: "read-back";
  agent: AgentSpec;
  session: string;
  marks: string[];
}

export type Work =
  AttemptWork | ReadBackWork | VerifyWork | ReviewWork | SeatWork | ViewWork | PrepareWork | ReleaseWork | ResetWork;

/** All that a host is to do. It travels on stdin, since it holds the environment. */
export interface LaunchSpec {
  id: string;
  plan: string;
  environment: Environment;
  /** Added to the environment of agents and jobs. */
  variables: Environment;
  worktree: WorktreeSpec & { name: string };
  settings: Pick<
    TaskSettings,
    "setup" | "teardown" | "timeout" | "checkTimeout" | "permissions" | "network" | "sendIncluded"
  >;
  work: Work;
  /** On a joined machine: the term of its lease that the launch may run in. */
  term?: string;
}

/** Each may come more than once, as it does from a new controller, and counts once. */
export type HostCommand =
  | { type: "stop" }
  /** A host whose work has ended stays until it is dismissed, to hand the environment to a new controller. */
  | { type: "dismiss" }
  /** Ends the turn and its tools, or keeps it from starting. Setup and commits go on. */
  | { type: "interrupt" }
  | { type: "steer"; message: string; text: string; expiresAt: number | null }
  | { type: "permit"; request: number; allowed: boolean };

/** What a worker's MCP server passes on to its host, which answers with a line for the worker. */
export type ToolCall =
  { type: "packet" } | { type: "ask"; text: string; choices: string[] } | { type: "park"; parking: Parking };
export type ToolReply = { type: "reply"; text: string };

export function toolSocket(launch: string): string {
  return `${launch}.tools`;
}

export type HostNotice = { type: "hello"; version: number; environment: Environment } | { type: "journal" };

/** The files in a launch's folder, besides one log for each job. */
export const LAUNCH_FILES = {
  claim: "claim",
  journal: "journal.jsonl",
  transcript: TRANSCRIPT,
  /** A command agent's exit code, which its shell writes even when the host has died. */
  exit: "exit",
} as const;

/** The same for each repetition of a command. */
export function keyOfCommand(command: HostCommand): string {
  return `${command.type}${"message" in command ? command.message : "request" in command ? command.request : ""}`;
}
