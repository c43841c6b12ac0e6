import type { Account } from "../account.ts";
import type { Combination } from "../combination.ts";
import type { AgentSpec } from "../definition.ts";
import type { Delivery } from "../delivery.ts";
import type { Evidence } from "../evidence.ts";
import type { PullRequestState, Unavailable } from "../forge.ts";
import type { TaskGate } from "../gate.ts";
import type { Identity } from "../identity.ts";
import type { IssueRef } from "../issue.ts";
import type { Launch } from "../launch.ts";
import type { MachineRecord } from "../machine.ts";
import type { Message } from "../message.ts";
import type { Base, Plan } from "../plan.ts";
import type { Question } from "../question.ts";
import type { Request } from "../request.ts";
import type { Lock, Waiter } from "../resource.ts";
import type { SeatFacts } from "../seat.ts";
import type { Edge, Instant, Task, TaskStatus } from "../task.ts";
import type { Thresholds } from "../thresholds.ts";
import type { Watch } from "../watch.ts";

/** An attempt's launch. */
export interface Turn {
  launch: Launch;
  agent: AgentSpec;
  /** The agent has ended it, perhaps under an earlier host. */
  isOver: boolean;
  /** The time since it began that its host has not counted as awake. */
  uncounted: number;
}

/** A message with no receipt. Its text is not read. */
export type Mail = Pick<
  Message,
  "id" | "task" | "sender" | "state" | "mode" | "failures" | "failure" | "createdAt" | "expiresAt"
>;

export type Verified = Pick<Evidence, "verdict"> & { checks: number; reviewer: string | null };

/** All that the report knows of one task. */
export interface Standing {
  of: PlanFacts;
  task: Task;
  base: Base & { projectName: string };
  needs: (Edge & Pick<Task, "status" | "landed">)[];
  /** Those that come directly after it. */
  followers: Standing[];
  /** Those whose workers are parked until it is delivered. For a replica, its task. */
  waiters: Standing[];
  /** The one that is open, or failing that the worker's last. */
  turn: Turn | undefined;
  /** Where its host runs, or failing that where its worktree is. Null while it could go to any of several. */
  machine: string | null;
  /** That machine, if it has joined and what it is doing with the task is unknown. */
  away: MachineRecord | undefined;
  /** The lost machines that hold work of it which is still to be saved. */
  leftOn: MachineRecord[];
  /** Some host has the task. */
  isHosted: boolean;
  /** Those that are open, and its permits. */
  questions: Question[];
  gates: TaskGate[];
  mail: Mail[];
  delivery: Delivery | undefined;
  verified: Verified | undefined;
}

export interface PlanFacts {
  plan: Plan;
  /** For a plan that stores a seat, if that has a holder. */
  seat: SeatFacts | undefined;
  project: string;
  thresholds: Thresholds;
  lastEventAt: Instant | null;
  counts: Partial<Record<TaskStatus, number>>;
  /** By id, in the plan's order. One that has landed or is archived is here only if something waits for it. */
  tasks: Map<string, Standing>;
  /** `combination` is that of the base's delivered tasks as they are now. */
  bases: (Base & { projectName: string; combination: Combination | undefined })[];
  collisions: { task: string; other: string; files: string[]; at: Instant }[];
  watches: Watch[];
  requests: Request[];
  /** The issues that it has gained. */
  added: IssueRef[];
}

/** What the store says of the plans that are under way, or have mail or a lock left. */
export interface StoredFacts {
  plans: PlanFacts[];
  accounts: Account[];
  /** Those that have a holder. */
  seats: SeatFacts[];
  cap: number;
  /** By plan. */
  slotsInUse: Map<string, number>;
  /** The ids of the ready tasks, each plan's in the order in which they start. */
  queue: string[];
  locks: Lock[];
  waiters: Waiter[];
}

/** An agent that a stranded task could go on with. */
export interface Spare {
  agent: AgentSpec;
  account: string;
  /** What the user has yet to agree to for it. */
  consents: string[];
}

export interface Facts extends StoredFacts {
  controllerRunning: boolean;
  /** For one that is there and does not answer: the command that ends it. */
  hungController?: string;
  /** With no controller to ask: the resources whose holders are seen to have a process. */
  stillUsed?: ReadonlySet<string>;
  /** Whom the report is for. */
  reader?: Identity;
  /** The tasks that a person has open by hand. */
  opened: ReadonlySet<string>;
  /** By delivery, as the forge has just said. */
  pulls: ReadonlyMap<string, PullRequestState | Unavailable>;
  /** By task. */
  spares: ReadonlyMap<string, readonly Spare[]>;
}

/** For the findings that need nothing from the forge or the machine. */
export function fromStoreAlone(stored: StoredFacts, controllerRunning: boolean): Facts {
  return { ...stored, controllerRunning, opened: new Set(), pulls: new Map(), spares: new Map() };
}

export function tasksIn({ tasks }: PlanFacts, ...statuses: TaskStatus[]): Standing[] {
  return [...tasks.values()].filter(({ task }) => statuses.includes(task.status));
}

export function hasUnfinishedTask(of: PlanFacts): boolean {
  return tasksIn(of, "waiting", "ready", "working", "verifying", "blocked").length > 0;
}

export function isUnderWay({ plan: { status } }: PlanFacts): boolean {
  return status === "active" || status === "stopped";
}

/** Its agent's turn, if that has begun and not ended. */
export function runningTurn({ turn }: Standing): Turn | undefined {
  const { open, progress } = turn?.launch ?? {};
  return open && progress?.turnStarted && !progress.ended && !turn?.isOver ? turn : undefined;
}

/** The tasks that cannot start before these have moved, nearest first. */
export function heldUpBy(...some: Standing[]): string[] {
  const found = new Set(some);
  for (const { followers, waiters } of found) {
    for (const each of followers) if (each.task.status === "waiting") found.add(each);
    for (const each of waiters) found.add(each);
  }
  return [...found].slice(some.length).map(({ task }) => task.id);
}

export function comesAfter(later: Standing, earlier: Standing): boolean {
  const found = new Set([earlier]);
  for (const { followers } of found) for (const each of followers) found.add(each);
  return found.has(later);
}
