import type { SettingName } from "../intake/settings/table.ts";
import { AGENT, AGENT_NAME, BUDGET, CHECKS, FORGE, NATS, RESOURCE, THRESHOLDS } from "./parts.ts";
import { AMOUNT, BOOLEAN, byName, DURATION, type Key, oneOf, oneOrMany, TEXT, TEXTS, wholeNumber } from "./shapes.ts";

/** Kept apart from the table of settings, so that no command loads this prose. */
export const SETTING_NOTES: Record<Exclude<SettingName, "checkResources">, Key> = {
  base: { shape: TEXT, otherwise: "The default branch", meaning: "The branch, tag or commit that tasks build on" },
  maxParallel: { shape: wholeNumber(1), value: 3, meaning: "How many agents work at once" },
  maxChecks: { shape: wholeNumber(1), otherwise: "As `maxParallel`", meaning: "How many commits are checked at once" },
  layout: {
    shape: oneOf("join", "chain", "wait"),
    value: "join",
    meaning:
      "For a task with several needs: `join` builds on a merge of their heads, `chain` orders tasks so that each has one parent, `wait` holds it until they are in the base",
  },
  agent: {
    shape: AGENT_NAME,
    otherwise: "The first installed of `claude`, `codex`",
    meaning: "Who does the work: `claude`, `codex`, an [ACP preset](acp.md), or a name from `agents`",
  },
  agents: {
    shape: byName(AGENT),
    meaning:
      "[Agents](agents.md) by name, each with a `kind`. `command` and `acp` need a `command`; `claude`, `codex` and the presets may have one. All but `command` may have a `model`",
  },
  replicas: { shape: oneOrMany(AGENT_NAME), meaning: "Two to eight agents that each [try the task](replicas.md)" },
  synthesis: {
    shape: BOOLEAN,
    value: false,
    meaning: "Whether `agent` combines the replicas' work. Otherwise a reviewer picks one",
  },
  setup: { shape: TEXTS, meaning: "Runs in each new worktree, and again when a lock file changes" },
  setupAhead: {
    shape: BOOLEAN,
    otherwise: "Off",
    meaning:
      "Whether `setup` may run [ahead](worktrees.md#worktrees-made-ahead), before the task's needs are delivered",
  },
  teardown: { shape: TEXTS, meaning: "Runs before a worktree is removed" },
  checks: { shape: CHECKS, meaning: "Commands that every task must pass. With none, a task is delivered as unchecked" },
  finalChecks: {
    shape: CHECKS,
    meaning: "Commands that run once, on [all tasks together](proof.md#all-tasks-together)",
  },
  smoke: { shape: CHECKS, meaning: "A command that tries the result, after the checks" },
  review: {
    shape: BOOLEAN,
    otherwise: "On for model agents",
    meaning: "Whether each commit is [reviewed](proof.md#review)",
  },
  reviewer: { shape: AGENT_NAME, otherwise: "Another vendor's agent", meaning: "The agent that reviews" },
  restack: {
    shape: oneOf("merge", "rebase", "manual"),
    value: "merge",
    meaning: "How a task [follows its parent](stacks.md#restacking): `merge`, `rebase` or `manual`",
  },
  resource: {
    shape: TEXTS,
    meaning:
      "The [resources](resources.md) that a task has alone. A check or `smoke` may name its own, as `{ command, resource }`",
  },
  resources: {
    shape: byName(RESOURCE),
    meaning: "Resources by name, each with the `reset` command that runs after every use",
  },
  env: {
    shape: byName({ type: ["string", "number", "boolean", "null"] }),
    meaning:
      "Variables for agents and jobs. Values may use `{{port}}` and `{{worktree}}`, which differ for each worktree",
  },
  repairs: {
    shape: wholeNumber(0),
    value: 2,
    meaning: "How many times a failed check, guard or review goes back to the agent before the task is blocked",
  },
  timeout: { shape: DURATION, value: "2h", meaning: "The limit for one turn of an agent" },
  checkTimeout: {
    shape: DURATION,
    value: "30m",
    meaning: "The limit for each setup, check, smoke, reset, teardown and commit",
  },
  commitMessage: {
    shape: TEXT,
    value: "{{title}}",
    meaning: "For the commits that Towline makes. Also takes `{{task}}`, `{{plan}}`, `{{attempt}}` and `{{kind}}`",
  },
  branch: {
    shape: TEXT,
    value: "towline/{{plan}}/{{task}}",
    meaning:
      "A task's branch, here and on the forge. Also takes `{{issue}}`, and `{{title}}` as a slug. With no issue, `{{issue}}` is the task's id",
  },
  forge: {
    shape: FORGE,
    otherwise: "From the remote",
    meaning: "[Which forge](forges.md#which-one) has the issues and pull requests",
  },
  pullRequests: {
    shape: oneOf("each", "single"),
    value: "each",
    meaning: "A pull request for `each` task, or a [`single` one](pull-requests.md#delivery) for the plan",
  },
  prTitle: {
    shape: TEXT,
    value: "{{title}}",
    meaning: "A pull request's title, with the placeholders of `branch`. It is set once",
  },
  reviews: {
    shape: oneOf("ask", "auto", "off"),
    value: "ask",
    meaning: "What becomes of [review comments](pull-requests.md#reviews): `ask`, `auto` or `off`",
  },
  ciTimeout: { shape: DURATION, value: "15m", meaning: "How long a forge's required check has to start" },
  on: {
    shape: TEXTS,
    otherwise: "Any machine",
    meaning: "The labels that [a task's machine](machines.md#placement) must have",
  },
  sendIncluded: {
    shape: BOOLEAN,
    otherwise: "Off",
    meaning: "Whether the files of `.worktreeinclude` go to a joined machine",
  },
  permissions: {
    shape: oneOf("workspace", "ask", "full"),
    value: "workspace",
    meaning: "[What a model agent may do](talking.md#permissions) without asking: `workspace`, `ask` or `full`",
  },
  network: { shape: BOOLEAN, value: false, meaning: "Whether a model agent's commands may use the network" },
  budget: {
    shape: BUDGET,
    meaning:
      "[Limits](providers.md#budgets) on `cost`, `tokens` and `time` for the plan. In a task, they are that task's",
  },
  taskBudget: { shape: BUDGET, meaning: "The same limits, for each task" },
  usageCeiling: {
    shape: AMOUNT,
    value: 80,
    meaning: "The percentage of a [subscription's](providers.md#subscriptions) limit from which no new task starts",
  },
  extraUsage: { shape: BOOLEAN, value: false, meaning: "Whether work may go on with paid extra usage" },
  resume: {
    shape: oneOf("auto", "manual"),
    value: "auto",
    meaning: "Whether work goes on by itself when a usage limit has reset: `auto` or `manual`",
  },
  notify: {
    shape: TEXTS,
    meaning: "[A command](talking.md#notifications) that is told when you are needed, or the plan ends",
  },
  thresholds: {
    shape: THRESHOLDS,
    otherwise: "[See below](#thresholds)",
    meaning: "When [the report](report.md) takes something for stuck",
  },
  lead: {
    shape: BOOLEAN,
    value: false,
    meaning: "Whether [a lead stays](seats.md#a-lead-that-stays) with the plan, and steers it",
  },
  leadAgent: {
    shape: AGENT_NAME,
    otherwise: "The plan's `agent`, unless that is a command",
    meaning: "The agent that leads",
  },
  leadWakes: {
    shape: wholeNumber(1),
    value: 20,
    meaning: "How often findings and agents' mail may [wake the lead](seats.md#wakes)",
  },
  leadBudget: {
    shape: BUDGET,
    value: { cost: 10, time: "2h" },
    meaning: "For the lead alone. What it uses also counts in the plan's budget and usage",
  },
  keepAwake: {
    shape: BOOLEAN,
    value: true,
    meaning: "Keeps the machine from sleeping while work runs, where the system allows it",
  },
  keepLogs: { shape: DURATION, value: "30d", meaning: "How long [logs](landing.md#disk) stay, or `forever`" },
  keepSpareWorktrees: { shape: DURATION, value: "1d", meaning: "How long idle check worktrees stay, or `forever`" },
  minFreeDisk: { shape: AMOUNT, value: "500MB", meaning: "No attempt starts with less free in the home" },
};

export const HOME_NOTES: Record<string, Key> = {
  nats: { shape: NATS, meaning: "[The server](machines.md#setup) through which machines join" },
};
