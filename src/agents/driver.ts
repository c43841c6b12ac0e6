import type { Readable, Writable } from "node:stream";
import type { AgentSpec } from "../core/definition.ts";

/** An agent's process. The host started it and will end its whole tree, so a driver never kills or waits for it. */
export interface AgentProcess {
  stdin: Writable;
  stdout: Readable;
  /** Settles once the process has exited. `stderr` is the end of what it wrote there. */
  exited: Promise<{ code: number | null; signal: string | null; stderr: string }>;
}

export interface ShellResult {
  /** As a shell gives it: 128 plus the number, after a signal. */
  exitCode: number;
  /** The start and end of what the command printed. */
  output: string;
}

/** What a host lends to a driver for one turn. Processes start in the worktree, with the plan's environment. */
export interface TurnHost {
  /** Rejects when the program cannot be started. */
  spawn(program: string, args: string[], env?: Record<string, string>): Promise<AgentProcess>;
  /** Runs a command through the shell. Its output goes to the transcript by itself. */
  shell(command: string, stdin: string): Promise<ShellResult>;
  /** The agent's own id for the session, as soon as it could be resumed by that id. */
  session(id: string): void;
  /** A few words on what the agent is doing now. */
  activity(text: string): void;
  /** Appends readable lines to the transcript, which `task logs` prints. */
  transcript(text: string): void;
}

export interface Turn<Agent extends AgentSpec = AgentSpec> {
  agent: Agent;
  worktree: string;
  packet: string;
  /** The agent's own id of the session to continue, or null to start one. */
  resume: string | null;
}

export type TurnResult =
  /** The agent ended its turn. `summary` is its closing text. */
  | { outcome: "finished"; summary: string }
  /** A command agent exited with an error. */
  | { outcome: "exited"; exitCode: number; output: string }
  /** The agent could not work: it did not start, or its provider failed. `message` is in its own words. */
  | { outcome: "errored"; message: string }
  /** The process went away in the middle of the turn. */
  | { outcome: "died"; message: string }
  /** The session cannot be continued. The model was not called, and nothing was changed. */
  | { outcome: "unresumable"; message: string };

/** Runs one turn, and returns as soon as the turn has ended, whether or not the process has. */
export type Driver<Agent extends AgentSpec = AgentSpec> = (turn: Turn<Agent>, host: TurnHost) => Promise<TurnResult>;
