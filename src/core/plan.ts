import type { Overrun } from "./budget.ts";
import type { Failure } from "./cause.ts";
import type { DiskLimits, SettingFlags } from "./definition.ts";
import type { ForgeLink } from "./delivery.ts";
import type { Instant } from "./task.ts";
import { shellWord } from "./text.ts";
import type { Thresholds } from "./thresholds.ts";
import type { Trouble } from "./trouble.ts";
import type { Budget } from "./usage.ts";

export type Environment = Record<string, string>;

export interface Project {
  id: number;
  name: string;
  /** The main checkout. */
  root: string;
  /** The git folder that all its checkouts share. */
  gitDir: string;
  /** What the user has agreed to here: a model agent, its running unconfined, or a key that pays for it. */
  consents: string[];
}

export type PlanStatus = "draft" | "active" | "stopped" | "completed" | "cancelled" | "archived";

export type PlanStop =
  | { kind: "user"; now: boolean }
  | { kind: "until"; at: Instant }
  | { kind: "budget"; overrun: Overrun }
  | { kind: "baseline"; failure: Failure; base: string }
  /** In bytes. */
  | { kind: "disk"; path: string; free: number }
  /** The project cannot be worked on as it is set up. */
  | ({ kind: "unready" } & Trouble);

export interface Plan {
  id: string;
  /** The id that its file asks for. `id` differs when another project's plan had that one already. */
  name: string;
  project: number;
  /** The checkout that it was last run from. */
  checkout: string;
  /** Empty for a plan that was made from issues. */
  file: string;
  /** For such a plan, the arguments of `run` that name them. */
  selector: string | null;
  flags: SettingFlags;
  title: string;
  brief: string;
  maxParallel: number;
  maxChecks: number;
  disk: DiskLimits;
  keepAwake: boolean;
  budget: Budget;
  /** What the user has put in place of its limits, until the file changes them. */
  raisedBudget: Budget | null;
  /** Nothing starts after this. */
  until: Instant | null;
  /** The user has agreed to paid extra usage for all its tasks. */
  extraUsage: boolean;
  notify: string | null;
  /** Those that its settings give. */
  thresholds: Partial<Thresholds>;
  /** The last event that `notify` has been offered. */
  notified: number;
  revision: number;
  status: PlanStatus;
  stop: PlanStop | null;
  /** The names in its environment. The values are never stored. */
  environment: string[];
  /** Counts the commands that asked the controller to look at the plan. */
  wakes: number;
  /** The controller has not yet found that nothing more can move. */
  moving: boolean;
  /** What was lacking when the controller left ready tasks unstarted. */
  lacks: "environment" | "slots" | null;
  /** Some of its work has a slot of the plan's, and waits for a machine. */
  awaitsMachine: boolean;
  createdAt: Instant;
}

/** A branch of one project that a plan builds on, pinned to a commit. */
export interface Base {
  id: number;
  plan: string;
  project: number;
  name: string;
  commit: string;
  /** The commit that it was first pinned to. While the branch is there, nothing has landed. */
  first: string;
  /** Where `.worktreeinclude` and its files are read. */
  checkout: string;
  /** Whether setup and the plan-wide checks are still to be run on it. Under `advisory`, a failure only warns. */
  baseline: "none" | "due" | "advisory" | "done";
  forge: ForgeLink | null;
}

/** Whether work that is already under way must be interrupted. */
export function isHalted(plan: Plan): boolean {
  return plan.status === "cancelled" || (plan.stop?.kind === "user" && plan.stop.now);
}

/** The command that reads the plan's file or issues again. */
export function runCommandOf({ file, selector }: Pick<Plan, "file" | "selector">): string {
  return `towline run ${selector ?? shellWord(file)}`;
}

/** The same for any folder, since an issue's number means another issue in another project. */
export function rereadCommandOf(plan: Plan): string {
  return `cd ${shellWord(plan.checkout)} && ${runCommandOf(plan)}`;
}

export function awaitsBaseline({ baseline }: Base): boolean {
  return baseline === "due" || baseline === "advisory";
}

/** The state of a plan that has just been stored. */
export const UNSTARTED = {
  revision: 0,
  status: "draft",
  stop: null,
  wakes: 0,
  moving: false,
  lacks: null,
  awaitsMachine: false,
  raisedBudget: null,
  until: null,
  extraUsage: false,
  notified: 0,
  environment: [],
} satisfies Partial<Plan>;
