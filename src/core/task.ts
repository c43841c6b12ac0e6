import type { Closure, Refusal } from "./account.ts";
import type { Overrun } from "./budget.ts";
import type { AgentSpec, Contract, Need, TaskSettings } from "./definition.ts";
import type { Budget } from "./usage.ts";

/** Milliseconds since 1970. */
export type Instant = number;

export const TASK_STATUSES = [
  "waiting",
  "ready",
  "working",
  "verifying",
  "delivered",
  "landed",
  "blocked",
  "cancelled",
  "archived",
] as const;
export type TaskStatus = (typeof TASK_STATUSES)[number];

/** What the plan says about a task, apart from its needs and its base. */
export interface TaskSpec {
  contract: Contract;
  tags: string[];
  settings: TaskSettings;
  overrides: (keyof TaskSettings)[];
}

/** Something that went wrong with a worker's result, as the worker is told of it. */
export interface Failure {
  kind: "setup" | "check" | "smoke" | "agent" | "commit";
  command: string;
  /** Reads on from the command: "exited with 1". */
  problem: string;
  excerpt: string;
  log: string | null;
}

export interface Stray {
  pid: number;
  command: string;
}

export type Cause =
  | { kind: "failed"; failure: Failure; repairs: number }
  | { kind: "no-change" }
  | { kind: "setup"; failure: Failure }
  | { kind: "agent"; message: string }
  | { kind: "interruptions"; message: string }
  | { kind: "conflict"; tasks: string[]; files: string[] }
  | { kind: "branch-taken"; branch: string; repository: string; moved: boolean; spareName: string }
  | { kind: "folder-taken"; path: string }
  | { kind: "stray"; path: string; processes: Stray[] }
  | { kind: "disagreement"; message: string }
  | { kind: "error"; message: string }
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

/** What a task waits for that is not a need, and will come with no person. */
export type Wait =
  | { kind: "retry"; until: Instant }
  | { kind: "account"; account: string; refusal: Refusal; until: Instant }
  | { kind: "task"; task: string; reason: string; until: null }
  | { kind: "time"; reason: string; until: Instant };

export interface Block {
  cause: Cause;
  during: "working" | "verifying";
}

export type AttemptKind = "work" | "repair" | "resolve";

/** What the task's next attempt is for. */
export interface NextAttempt {
  kind: AttemptKind;
  failure?: Failure;
  /** Why the last attempt was cut short. Its work may be in the worktree and nowhere else. */
  interrupted?: string;
  /** The contract has changed since the last attempt. */
  edited?: boolean;
  /** It is an automatic retry after a transient failure. Such a task keeps its slot while it waits. */
  retry?: boolean;
  /** Its only purpose is to take mail. */
  followUp?: boolean;
  /** The worker parked, and is told this when it goes on. Its work may be in the worktree and nowhere else. */
  woken?: string;
  parkings?: number;
  /** What mail has woken the task from. It holds again if that mail is never sent. */
  lifted?: { block: Block | null; wait: Wait | null };
  /** The user has had it start in spite of `usageCeiling`. */
  pastCeiling?: boolean;
  /** The last session must not be continued. */
  newSession?: boolean;
  /** None is needed: the task was cancelled after its work was done. */
  none?: boolean;
}

export interface Changes {
  /** The first files, each as a status letter, a space and a path. */
  files: string[];
  total: number;
}

export interface Task {
  /** `<plan>/<shortId>` */
  id: string;
  plan: string;
  shortId: string;
  base: number;
  position: number;
  priority: number;
  /** The length of the longest remaining path. */
  rank: number;
  spec: TaskSpec;
  status: TaskStatus;
  /** When the status last changed. */
  since: Instant;
  held: boolean;
  /** Under `layout: wait`, its needs are not yet in the base. */
  awaitsBase: boolean;
  /** Counts worktrees. Only the commits of the current one count. */
  epoch: number;
  /** Counts the times that the user redirected the task. Work begun under an earlier one changes nothing. */
  generation: number;
  parent: string | null;
  /** The heads of the tasks that the parent was made from. */
  builtOn: string[];
  /** Files that the parent holds with conflict markers, for the worker to resolve. */
  conflicts: string[];
  head: string | null;
  changes: Changes | null;
  /** Where Towline last put the branch in the user's repository. */
  copied: string | null;
  attempts: number;
  next: NextAttempt;
  repairsUsed: number;
  /** Unplanned interruptions since the last step that completed. */
  interruptions: number;
  block: Block | null;
  wait: Wait | null;
  /** The automatic retries since the first transient failure that no successful turn has followed. */
  retries: { count: number; since: Instant; message: string } | null;
  retriesOff: boolean;
  /** What the user has put in place of the plan's agent, and of its budget. */
  agent: AgentSpec | null;
  raisedBudget: Budget | null;
  createdAt: Instant;
}

/** An edge of a stored plan, between full ids. `order` is ordering that a chain adds, and no real need. */
export interface Edge {
  task: string;
  need: string;
  kind: "need" | "order";
  provenance: Need["provenance"] | null;
  evidence: string;
  /** The task's branch is built on this one's head. */
  parent: boolean;
}

export type TaskChange = Partial<Omit<Task, "id">> & { status: TaskStatus };

export function newTask(
  given: Pick<Task, "plan" | "shortId" | "base" | "position" | "priority" | "rank" | "spec">,
  now: Instant,
): Task {
  return {
    id: `${given.plan}/${given.shortId}`,
    status: "waiting",
    since: now,
    held: false,
    awaitsBase: false,
    epoch: 1,
    generation: 1,
    parent: null,
    builtOn: [],
    conflicts: [],
    head: null,
    changes: null,
    copied: null,
    attempts: 0,
    next: { kind: "work" },
    repairsUsed: 0,
    interruptions: 0,
    block: null,
    wait: null,
    retries: null,
    retriesOff: false,
    agent: null,
    raisedBudget: null,
    createdAt: now,
    ...given,
  };
}

const AFTER: Record<TaskStatus, readonly TaskStatus[]> = {
  waiting: ["ready", "working", "blocked", "cancelled"],
  ready: ["waiting", "working", "blocked", "cancelled"],
  working: ["waiting", "ready", "verifying", "blocked", "cancelled"],
  verifying: ["waiting", "ready", "delivered", "blocked", "cancelled"],
  delivered: ["waiting", "ready", "verifying", "blocked", "landed", "cancelled"],
  blocked: ["waiting", "ready", "verifying", "cancelled"],
  cancelled: ["waiting", "ready", "verifying"],
  landed: [],
  archived: [],
};

/** The only way that a task's status changes. */
export function transition(task: Task, change: TaskChange, now: Instant): Task {
  const moves = change.status !== task.status;
  if (moves && !AFTER[task.status].includes(change.status)) {
    throw new Error(`${task.id} cannot go from ${task.status} to ${change.status}`);
  }
  const after = { ...task, ...change, since: moves ? now : task.since };
  return {
    ...after,
    block: after.status === "blocked" ? after.block : null,
    wait: after.status === "waiting" ? after.wait : null,
  };
}

export function isDelivered(status: TaskStatus): boolean {
  return status === "delivered" || status === "landed";
}

export function isLive(status: TaskStatus): status is "working" | "verifying" {
  return status === "working" || status === "verifying";
}

export function hasStarted(task: Task): boolean {
  return task.attempts > 0 || isLive(task.status);
}

export function agentOf(task: Task): AgentSpec {
  return task.agent ?? task.spec.settings.agent;
}

export function branchOf(task: Pick<Task, "id">): string {
  return `towline/${task.id}`;
}

export function shortIdOf(fullId: string): string {
  return fullId.slice(fullId.indexOf("/") + 1);
}
