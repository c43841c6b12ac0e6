import type { Readable, Writable } from "node:stream";
import type { AgentSpec, Reach } from "../core/definition.ts";
import type { Environment } from "../core/plan.ts";
import type { LimitReport, ProviderFailure } from "../core/provider.ts";
import type { Counted, UsageDelta } from "../core/usage.ts";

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

/** Stands for the turn's packet, where a message's id would. */
export const PACKET = "packet";

/** How a host reaches into a turn that is running. */
export interface TurnControls {
  /**
   * Writes a message into the turn, and reports `sending` and, in time, `received`. False, with nothing reported, when
   * this agent cannot be steered or the turn is ending. The turn is not over while the agent is still working on one.
   */
  steer(id: string, text: string): boolean;
  /** Asks the agent to stop the turn and its tools. If the driver does not return soon after, the host ends them. */
  interrupt(): void;
}

export interface ToolCall {
  id: string;
  /** With `detail`, such as a command or a path, it makes the call's label. */
  tool: string;
  detail: string;
  /** As JSON. It tells whether this call is the same as another. */
  input: unknown;
  /** Whose call it is, where subagents make calls too. */
  by?: string;
}

/** What a driver tells of tool calls. An id that is not open is passed over. */
export interface CallReports {
  /** It may be told again while the call is open, as more of its input becomes known. */
  callBegan(call: ToolCall): void;
  /** Its result has come. While the turn is being interrupted, only a success counts as one. */
  callEnded(id: string, succeeded: boolean): void;
  /** The permission for it was refused. */
  callDenied(id: string): void;
  /** The model has come back to wait for a call that it had left running. */
  callAwaited(id: string): void;
  /** The model has gone on to a later response, which overtakes the open calls that have the same `by`. */
  responseBegan(by?: string): void;
}

/** What a host lends to a driver. Processes start in the worktree, with the plan's environment. */
export interface TurnHost extends CallReports {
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
  /** Just before the packet or a message is written to the agent. */
  sending(id: string): void;
  /** The agent's own receipt for it. */
  received(id: string): void;
  /** Once the turn can take them. A driver that never gives any is interrupted by ending its processes. */
  controls(controls: TurnControls): void;
  /**
   * As soon as it is known. `counters` is what the driver needs to remember so as to count nothing twice, as JSON: it
   * is stored with the delta, and the last comes back in the session's next turn, even after a kill.
   */
  usage(delta: UsageDelta, counters?: unknown): void;
  limits(report: LimitReport): void;
  /** Asks the user about something beyond the turn's reach, told in a line. The answer may take hours. */
  permit(request: string): Promise<boolean>;
}

/** A stdio MCP server, whose tools the agent may call without asking. */
export interface ToolServer {
  name: string;
  command: string;
  args: string[];
}

/** Where an agent's session lives. */
export interface Place<Agent extends AgentSpec = AgentSpec> {
  agent: Agent;
  worktree: string;
  /** What its processes get, for finding its settings and files. */
  environment: Environment;
}

export interface Turn<Agent extends AgentSpec = AgentSpec> extends Place<Agent>, Reach {
  packet: string;
  /** The agent's own id of the session to continue, or null to start one. */
  resume: string | null;
  /** The last that were reported in that session, or null. */
  counters: unknown;
  tools: ToolServer | null;
  /** What this turn may cost in US dollars, for an agent that tells its cost only afterwards and can hold to a limit. */
  costLimit: number | null;
  /**
   * Makes the turn a reviewer's, whatever its reach: it only reads, asks the user nothing, takes no settings from the
   * worktree, and answers through this JSON schema. It may still call its `tools`. Give it a checkout that can be thrown away.
   */
  review?: { schema: object };
}

export type TurnOutcome =
  /** The agent ended its turn. `summary` is its closing text. `answer` is a reviewer's JSON, whole and unchecked. */
  | { outcome: "finished"; summary: string; answer?: unknown }
  /** A command agent exited with an error. */
  | { outcome: "exited"; exitCode: number; output: string }
  /** The agent could not work. `message` is in its own words. With no `provider`, the program itself did not start. */
  | { outcome: "errored"; message: string; provider?: ProviderFailure }
  /** The turn ended early, because of `interrupt` or `costLimit`. */
  | { outcome: "interrupted" }
  /** The process went away in the middle of the turn. */
  | { outcome: "died"; message: string }
  /** The session cannot be continued. Nothing was sent, and nothing was changed. */
  | { outcome: "unresumable"; message: string };

/** Without `counted`, the turn may have used more than was reported. */
export type TurnResult = TurnOutcome & { counted?: Counted };

export interface Driver<Agent extends AgentSpec = AgentSpec> {
  /** Runs one turn, and returns as soon as the turn has ended, whether or not the process has. */
  run(turn: Turn<Agent>, host: TurnHost): Promise<TurnResult>;
  /**
   * Which of the `marks` stand in what the user has said in a session, as the agent has stored it. Null when that cannot
   * be told. It calls no model.
   */
  readBack(place: Place<Agent>, session: string, marks: readonly string[], host: TurnHost): Promise<string[] | null>;
}
