import type { AgentSpec, TaskSettings } from "../core/definition.ts";
import type { Environment } from "../core/plan.ts";
import type { WorktreeSpec } from "../git/worktree.ts";
import { TRANSCRIPT } from "../system/home.ts";

/** A host may outlive an upgrade of the controller, so nothing here is ever removed or given a new meaning. */
export const PROTOCOL_VERSION = 1;

export interface AttemptWork {
  kind: "attempt";
  branch: string;
  parent: string;
  /** The task's last collected commit. */
  head: string | null;
  /** An earlier turn may have left work that is nowhere else, so the worktree must still be there. */
  holdsWork: boolean;
  /** Null when the turn has ended already, and only its work is left to commit. */
  turn: { agent: AgentSpec; packet: string; resume: string | null } | null;
  commitMessage: string;
}

export interface VerifyWork {
  kind: "verify";
  commit: string;
  /** The first that fails ends the verification. */
  jobs: { kind: "check" | "smoke"; command: string }[];
}

export interface ReleaseWork {
  kind: "release";
  /** The snapshot that is known to be saved. Null for a worktree that holds nobody's work. */
  saved: string | null;
  remove: boolean;
}

export type Work = AttemptWork | VerifyWork | ReleaseWork;

/** All that a host is to do. It travels on stdin, since it holds the environment. */
export interface LaunchSpec {
  id: string;
  plan: string;
  environment: Environment;
  /** Added to the environment of agents and jobs. */
  variables: Environment;
  worktree: WorktreeSpec & { name: string };
  settings: Pick<TaskSettings, "setup" | "teardown" | "timeout" | "checkTimeout">;
  work: Work;
}

/** A host whose work has ended stays until it is dismissed, to hand the environment to a new controller. */
export type HostCommand = { type: "stop" } | { type: "dismiss" };

export type HostNotice = { type: "hello"; version: number; environment: Environment } | { type: "journal" };

/** The files in a launch's folder, besides one log for each job. */
export const LAUNCH_FILES = {
  claim: "claim",
  journal: "journal.jsonl",
  transcript: TRANSCRIPT,
  /** A command agent's exit code, which its shell writes even when the host has died. */
  exit: "exit",
} as const;
