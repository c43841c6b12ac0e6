import type { PullRequests } from "./delivery.ts";
import type { ForgeAddress } from "./forge.ts";
import type { TaskIssue } from "./issue.ts";
import type { ResourceSettings } from "./resource.ts";
import type { Thresholds } from "./thresholds.ts";
import type { Budget } from "./usage.ts";
import type { Gate } from "./work.ts";

/** The agents that have a driver of their own. */
export const NATIVE_KINDS = ["claude", "codex"] as const;
export type NativeKind = (typeof NATIVE_KINDS)[number];

export function isNativeKind(kind: string): kind is NativeKind {
  return NATIVE_KINDS.some((each) => each === kind);
}

/** The ACP agents that can be named with no definition, and the command that starts each. */
export const ACP_PRESETS = {
  opencode: "opencode acp",
  gemini: "gemini --acp",
  qwen: "qwen --acp",
  goose: "goose acp",
  copilot: "copilot --acp",
  "claude-acp": "claude-agent-acp",
  "codex-acp": "codex-acp",
} as const;
export type AcpPreset = keyof typeof ACP_PRESETS;

export type AgentSpec =
  | { name: string; kind: "command"; command: string }
  /** `command` is the path of the program, when it is not the one on PATH. */
  | { name: string; kind: NativeKind; model: string | null; command: string | null }
  /** `command` is a shell command that speaks ACP. `preset` names the program, where Towline knows its ways. */
  | { name: string; kind: "acp"; model: string | null; command: string; preset: AcpPreset | null };

export type ModelAgent = Exclude<AgentSpec, { kind: "command" }>;

/** What a model agent may do without asking. */
export interface Reach {
  /**
   * `workspace`: edit its worktree and run commands, inside its own sandbox where it has one. `ask`: the same, but each
   * command is a question first. `full`: anything, with no sandbox and no questions.
   */
  permissions: "workspace" | "ask" | "full";
  /** Whether its commands and web tools may reach the network. */
  network: boolean;
}

export type Layout = "join" | "chain" | "wait";

export interface Contract {
  title: string;
  /** Empty when the title says it all. */
  goal: string;
  scope: string[];
  acceptance: string[];
  /** The plan-wide checks, then the task's own. */
  checks: string[];
  smoke: string | null;
}

export interface Need {
  /** The short id of the task that is needed. */
  task: string;
  provenance: "native" | "declared" | "inferred";
  evidence: string;
}

/** The settings that apply to one task, after flags, plan, project, home and defaults. Times are in milliseconds. */
export interface TaskSettings extends Reach, ResourceSettings {
  agent: AgentSpec;
  /** Null means the repository's default branch. */
  base: string | null;
  layout: Layout;
  setup: string | null;
  teardown: string | null;
  /** The plan-wide checks alone. */
  checks: string[];
  /** Run once, on all the tasks of its base combined. */
  finalChecks: string[];
  /** Null leaves it to the kind of agent: on for a model, off for a command. */
  review: boolean | null;
  reviewer: AgentSpec | null;
  /** The installed agents that a reviewer is chosen from, when none is named. */
  reviewers: AgentSpec[];
  /** One agent for each replica. With none, the task is done once, by `agent`. */
  replicas: AgentSpec[];
  /** Whether `agent` combines the replicas that pass. Otherwise a reviewer picks one. */
  synthesis: boolean;
  restack: "merge" | "rebase" | "manual";
  /** Values may hold `{{port}}` and `{{worktree}}`. */
  env: Record<string, string>;
  repairs: number;
  /** For one turn of the agent. */
  timeout: number;
  /** For each job: setup, check, smoke, teardown, commit. */
  checkTimeout: number;
  /** May hold `{{title}}`, `{{task}}`, `{{plan}}`, `{{attempt}}` and `{{kind}}`. */
  commitMessage: string;
  /** These two may hold `{{plan}}`, `{{task}}`, `{{title}}` and `{{issue}}`. */
  branch: string;
  prTitle: string;
  /** What becomes of the comments on its pull request. */
  reviews: "ask" | "auto" | "off";
  /** How long a check that the forge requires has to start. */
  ciTimeout: number;
  /** For this task alone. */
  taskBudget: Budget;
  /** Whether a task that met a usage limit goes on by itself at the reset time. */
  resume: "auto" | "manual";
  /** No new task starts once this percentage of a subscription's window is used. */
  usageCeiling: number;
  /** The user's consent to paid usage past a subscription's limits. */
  extraUsage: boolean;
  /** The labels that a machine must have, all of them, to take its attempts and checks. */
  on?: string[];
  /** The files of `.worktreeinclude` go to joined machines too. */
  sendIncluded?: boolean;
  /** `setup` may run before the task's needs are delivered. */
  setupAhead?: boolean;
}

export interface TaskDefinition {
  /** The short id. */
  id: string;
  contract: Contract;
  needs: Need[];
  /** The root of the checkout that the task works on. */
  checkout: string;
  priority: number;
  tags: string[];
  settings: TaskSettings;
  /** The settings that the task's own entry sets, in key order. Its `checks` are in the contract, and not listed. */
  overrides: (keyof TaskSettings)[];
  /** Ticked in a Markdown plan. It stays in the list, and others may name it as a need. */
  ticked: boolean;
  issue: TaskIssue | null;
  gates: Gate[];
  /** A pull request that exists, and is to be the task's. */
  pr: number | null;
  /** What its project's settings say of the forge. */
  forge: Partial<ForgeAddress>;
}

/** How much of the disk a plan may take. Times are in milliseconds, and null is for ever. */
export interface DiskLimits {
  keepLogs: number | null;
  keepSpareWorktrees: number | null;
  /** In bytes. */
  minFreeDisk: number;
}

/** For the agent that Towline runs in a seat: a plan's lead, or a project's operator. */
export interface LeadSettings {
  /** It stays with its plan, to steer it. */
  stays: boolean;
  wakes: number;
  budget: Budget;
  settings: TaskSettings;
}

/** A plan as its author wrote it, checked: ids are unique and safe, every need exists, and there is no cycle. */
export interface PlanDefinition {
  id: string;
  /** The id came from the file's name. */
  idIsDefault: boolean;
  title: string;
  brief: string;
  maxParallel: number;
  maxChecks: number;
  disk: DiskLimits;
  keepAwake: boolean;
  /** For all its tasks together. */
  budget: Budget;
  /** Gets a JSON event on stdin when a person is needed or the plan ends. */
  notify: string | null;
  thresholds: Partial<Thresholds>;
  pullRequests: PullRequests;
  lead: LeadSettings;
  tasks: TaskDefinition[];
}

/** Settings given on the command line. They beat the plan, and a task's own entry too. */
export interface SettingFlags {
  id?: string;
  agent?: string;
  leadAgent?: string;
  base?: string;
  layout?: Layout;
  maxParallel?: number;
  repairs?: number;
  /** Whether the work goes to the forge. */
  pr?: boolean;
  /** A board's URL, and the status that delivered issues get there. */
  board?: string;
  boardStatus?: string;
}
