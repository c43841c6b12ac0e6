import type { Closure } from "./account.ts";
import type { Overrun } from "./budget.ts";
import type { AgentSpec } from "./definition.ts";
import type { Mismatch } from "./mismatch.ts";
import { oneLine, withoutStop } from "./text.ts";
import type { Trouble } from "./trouble.ts";

/** Something that went wrong with a worker's result, as the worker is told of it. */
export interface Failure {
  kind: "setup" | "check" | "smoke" | "agent" | "commit" | "guard" | "review" | "ci" | "comments";
  /** For a guard, the kinds of finding. For a review, its agent. For CI, the checks' names. */
  command: string;
  /** Reads on from the command: "exited with 1". */
  problem: string;
  excerpt: string;
  log: string | null;
  /** What the guards found besides. */
  also?: Failure;
}

export interface Stray {
  pid: number;
  command: string;
}

/** Why a task is blocked. */
export type Cause =
  | { kind: "failed"; failure: Failure; repairs: number }
  /** A plan-wide check fails in the same way on the parent. `owners` are tasks' short ids, or the base's name. */
  | { kind: "inherited"; failure: Failure; owners: string[] }
  | { kind: "unreviewed"; message: string }
  | { kind: "delivery"; mismatch: Mismatch }
  /** Under `restack: manual`. */
  | { kind: "outdated"; parents: string[] }
  /** None of its replicas has passed. Those that were cancelled are not listed. */
  | { kind: "replicas"; failures: { replica: string; cause: Cause }[] }
  | { kind: "no-change" }
  | { kind: "setup"; failure: Failure }
  | { kind: "agent"; message: string }
  | { kind: "interruptions"; message: string }
  | { kind: "branch-taken"; branch: string; repository: string; moved: boolean; spareName: string }
  | { kind: "folder-taken"; path: string; machine?: string }
  /** No machine can take its agent, or with none its checks. */
  | { kind: "machine"; why: string; agent: AgentSpec | null }
  | { kind: "stray"; path: string; processes: Stray[]; machine?: string }
  | { kind: "disagreement"; message: string }
  | ({ kind: "error" } & Trouble)
  | { kind: "question"; id: number; text: string }
  | { kind: "parked"; awaits: string }
  | { kind: "impossible"; reason: string }
  /** By `session interrupt`, and by `session stop`. */
  | { kind: "interrupted" | "stopped" }
  /** The user has the worktree, for as long as one of these processes lives. */
  | { kind: "opened"; boot: string; processes: { pid: number; start: string }[] }
  /** With an `account`, reopening that resumes the task. */
  | {
      kind: "provider";
      why: "exhausted" | "cancelled" | "disabled" | "limit" | "unclassified";
      message: string;
      account?: string;
    }
  | { kind: "account"; account: string; closure: Closure; advice: string }
  | { kind: "budget"; overrun: Overrun };

export interface Block {
  cause: Cause;
  during: "working" | "verifying";
}

/** Whether the task's head is all its work, so that a person may pass it as it is. */
export function isAcceptable(cause: Cause): boolean {
  if (cause.kind === "failed") return cause.failure.kind !== "commit";
  return ["no-change", "impossible", "inherited", "unreviewed"].includes(cause.kind);
}

export function describeFailure({ kind, command, problem, also }: Failure): string {
  if (kind === "guard") return `a guard (${command}) stops it: ${oneLine(problem, 300)}`;
  if (kind === "review") return `${command} requests changes: ${withoutStop(oneLine(problem, 300))}`;
  if (kind === "ci") return `on the forge, ${command} ${problem}`;
  if (kind === "comments") return `it has ${problem}`;
  const what = { setup: "setup", check: "check", smoke: "smoke", agent: "agent", commit: "" }[kind];
  return `${what} \`${oneLine(command, 80)}\` ${problem}`.trim() + (also ? `, and ${describeFailure(also)}` : "");
}
