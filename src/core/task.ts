import type { Refusal } from "./account.ts";
import type { Block, Failure } from "./cause.ts";
import type { AgentSpec, Contract, Need, TaskSettings } from "./definition.ts";
import type { TaskIssue } from "./issue.ts";
import { ownerIdOf } from "./replica-id.ts";
import type { Fate, Replication } from "./replication.ts";
import type { ArchiveMode } from "./request.ts";
import type { Clash, Conflict, Marks } from "./stack.ts";
import { fillTemplate } from "./text.ts";
import type { Budget } from "./usage.ts";
import type { DriftChange } from "./work.ts";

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

/** What a task waits for that is not a need, and will come with no person. */
export type Wait =
  | { kind: "retry"; until: Instant }
  | { kind: "account"; account: string; refusal: Refusal; until: Instant }
  | { kind: "task"; task: string; reason: string; until: null }
  /** That task is resolving a join that this one needs too. */
  | { kind: "join"; task: string; until: null }
  | { kind: "time"; reason: string; until: Instant }
  /** It is a seat's, and waits for an order or for mail. */
  | { kind: "seat"; until: null }
  /** Some of its replicas have not come to an end. */
  | { kind: "replicas"; until: null }
  /** It is a replica that has passed. */
  | { kind: "choice"; until: null };

export type AttemptKind = "work" | "repair" | "resolve" | "synthesis" | "review" | "consult" | "steer";

/** What the task's next attempt is for. */
export interface NextAttempt {
  kind: Exclude<AttemptKind, "review" | "consult" | "steer">;
  failure?: Failure;
  /** The user has asked for a restack: onto its parents as they are now, or onto the base as well. */
  restack?: "parents" | "base";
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
  /** Why its last worktree, on another machine, was left. Only its collected commits have come along. */
  moved?: string;
  /** The last session must not be continued. */
  newSession?: boolean;
  /** None is needed. Its work is done, and is verified as soon as the task may go on. */
  none?: boolean;
}

export interface Changes {
  /** The first files, each as a status letter, a space and a path. */
  files: string[];
  total: number;
  /** Of its text files. Absent where they were not counted. */
  lines?: { added: number; removed: number };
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
  branch: string;
  issue: TaskIssue | null;
  /** How its issue differs in meaning from what the user has agreed to. */
  drift: DriftChange[] | null;
  status: TaskStatus;
  /** When the status last changed. */
  since: Instant;
  held: boolean;
  /** Under `layout: wait`, it starts only once its parents have landed. */
  awaitsBase: boolean;
  /** Counts worktrees. Only the commits of the current one count. */
  epoch: number;
  /** Counts the times that the user redirected the task. Work begun under an earlier one changes nothing. */
  generation: number;
  parent: string | null;
  /** The mark of each task that the parent was made from. */
  builtOn: Marks;
  /** The merge that its next attempt is to resolve. */
  conflict: Conflict | null;
  head: string | null;
  changes: Changes | null;
  /** Where Towline last put the branch in the user's repository. */
  copied: string | null;
  /** The commit of the base at which its work arrived. */
  landed: string | null;
  /** Why it does not count as landed, although the base shows signs of it. */
  landingDoubt: "unknown" | "reverted" | null;
  /** The base's commit and the head that landing was last looked for between. */
  lookedAt: string | null;
  /** What keeps it from being combined with the other delivered tasks, or with the base. */
  clash: Clash | null;
  archived: { how: ArchiveMode; at: Instant } | null;
  /** Plan-wide checks that fail on its parent, and that the user has had it take on. */
  takenOn: string[];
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
  replication: Replication | null;
  /** For a replica, the full id of its task. */
  replicaOf: string | null;
  fate: Fate | null;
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
  given: Pick<Task, "plan" | "shortId" | "base" | "position" | "priority" | "rank" | "spec" | "branch" | "issue">,
  now: Instant,
): Task {
  return {
    id: `${given.plan}/${given.shortId}`,
    status: "waiting",
    since: now,
    drift: null,
    held: false,
    awaitsBase: false,
    epoch: 1,
    generation: 1,
    parent: null,
    builtOn: {},
    conflict: null,
    head: null,
    changes: null,
    copied: null,
    landed: null,
    landingDoubt: null,
    lookedAt: null,
    clash: null,
    archived: null,
    takenOn: [],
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
    replication: null,
    replicaOf: null,
    fate: null,
    createdAt: now,
    ...given,
  };
}

const AFTER: Record<TaskStatus, readonly TaskStatus[]> = {
  waiting: ["ready", "working", "verifying", "landed", "blocked", "cancelled", "archived"],
  ready: ["waiting", "working", "verifying", "blocked", "cancelled", "archived"],
  working: ["waiting", "ready", "verifying", "blocked", "cancelled"],
  verifying: ["waiting", "ready", "delivered", "landed", "blocked", "cancelled"],
  delivered: ["waiting", "ready", "verifying", "blocked", "landed", "cancelled", "archived"],
  blocked: ["waiting", "ready", "verifying", "landed", "cancelled", "archived"],
  cancelled: ["waiting", "ready", "verifying", "archived"],
  landed: ["waiting", "archived"],
  archived: [],
};

/** The only way that a task's status changes. One that needs no attempt goes on to be verified in place of starting. */
export function transition(task: Task, change: TaskChange, now: Instant): Task {
  const after = { ...task, ...change };
  const starts = after.status === "ready" || after.status === "working";
  const status = starts && after.next.none ? "verifying" : after.status;
  if (status !== task.status && !AFTER[task.status].includes(status)) {
    throw new Error(`${task.id} cannot go from ${task.status} to ${status}`);
  }
  return {
    ...after,
    status,
    since: status === task.status ? task.since : now,
    next: status === "verifying" && after.next.none ? { ...after.next, none: false } : after.next,
    block: status === "blocked" ? after.block : null,
    wait: status === "waiting" ? after.wait : null,
    landingDoubt: after.head !== task.head && after.landingDoubt === "unknown" ? null : after.landingDoubt,
    clash: status === "delivered" ? after.clash : null,
  };
}

/** Whether the tasks that need it may go on. */
export function releasesDependents({ status, landed }: Pick<Task, "status" | "landed">): boolean {
  return status === "delivered" || landed !== null;
}

/** Whether nothing more is to become of a task, unless the user asks. */
export function isClosed(status: TaskStatus): boolean {
  return status === "landed" || status === "cancelled" || status === "archived";
}

/** Whether its head is all its work, so that no attempt is due for it. */
export function isWorkDone({ status, next, block }: Task): boolean {
  return isDelivered(status) || status === "verifying" || next.none === true || block?.during === "verifying";
}

/** Whether a turn may have left work in its worktree that is nowhere else. */
export function holdsUncollectedWork({ next }: Task): boolean {
  return next.interrupted !== undefined || next.woken !== undefined;
}

export function isDelivered(status: TaskStatus): boolean {
  return status === "delivered" || status === "landed";
}

export function isLive(status: TaskStatus): status is "working" | "verifying" {
  return status === "working" || status === "verifying";
}

/** Whether it has had an attempt, or has replicas to make them. */
export function hasBeenTried({ attempts, replication }: Task): boolean {
  return attempts > 0 || replication !== null;
}

export function hasStarted(task: Task): boolean {
  return hasBeenTried(task) || isLive(task.status);
}

/** The agent of a replica that was picked goes on with the task, as the plan now defines it. */
export function agentOf({ agent, replication, spec: { settings } }: Task): AgentSpec {
  const picked = replication?.choice?.kind === "pick" ? replication.choice.agent : undefined;
  return agent ?? (picked && (settings.replicas.find(({ name }) => name === picked.name) ?? picked)) ?? settings.agent;
}

export function commitMessageOf(
  { plan, shortId, attempts, spec }: Task,
  kind: AttemptKind,
  attempt = attempts,
): string {
  const values = { title: spec.contract.title, task: ownerIdOf(shortId), plan, attempt: String(attempt), kind };
  return fillTemplate(spec.settings.commitMessage, values);
}

export function shortIdOf(fullId: string): string {
  return fullId.slice(fullId.indexOf("/") + 1);
}
