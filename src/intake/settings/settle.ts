import { NO_BUDGET } from "../../core/budget.ts";
import type { LeadSettings, NativeKind, PlanDefinition, TaskDefinition, TaskSettings } from "../../core/definition.ts";
import type { TaskEntry } from "../task-entries.ts";
import { findAgent } from "./agents.ts";
import { settleResources } from "./resources.ts";
import type { Layer, Settings } from "./table.ts";
import { applyLayers } from "./table.ts";

export function planSettings(
  settings: Settings,
): Pick<
  PlanDefinition,
  "maxParallel" | "maxChecks" | "disk" | "keepAwake" | "budget" | "notify" | "thresholds" | "pullRequests"
> {
  const {
    maxParallel,
    maxChecks,
    keepLogs,
    keepSpareWorktrees,
    minFreeDisk,
    keepAwake,
    budget,
    notify,
    thresholds,
    pullRequests,
  } = settings;
  const disk = { keepLogs, keepSpareWorktrees, minFreeDisk };
  return {
    maxParallel,
    maxChecks: maxChecks ?? maxParallel,
    disk,
    keepAwake,
    budget,
    notify,
    thresholds,
    pullRequests,
  };
}

/** The parts of a task that its settings decide. */
export function settle(
  task: Pick<TaskEntry, "title" | "goal" | "scope" | "acceptance" | "layer">,
  inherited: Settings,
  flags: Layer,
  installed: readonly NativeKind[],
): Pick<TaskDefinition, "contract" | "settings" | "overrides" | "forge"> {
  const { checks: ownChecks, budget: ownBudget, ...own } = task.layer;
  const {
    agent,
    agents,
    reviewer,
    replicas: listed,
    smoke,
    resource,
    resources,
    checkResources,
    maxParallel: _cap,
    maxChecks: _checks,
    keepLogs: _logs,
    keepSpareWorktrees: _spares,
    minFreeDisk: _disk,
    keepAwake: _awake,
    budget: _all,
    notify: _notify,
    lead: _lead,
    leadAgent: _leadAgent,
    leadWakes: _wakes,
    leadBudget: _leadBudget,
    thresholds: _thresholds,
    pullRequests: _pulls,
    forge,
    ...rest
  } = applyLayers(inherited, own, { taskBudget: ownBudget }, flags);
  const [fallback = "claude"] = installed;
  // Whoever names one agent for a task means that one, and not the replicas that the task would inherit.
  const replicas = flags.agent || (own.agent && !own.replicas) ? [] : listed;
  const settings: TaskSettings = {
    agent: findAgent(agent ?? replicas[0] ?? null, agents, fallback),
    replicas: replicas.map((name) => findAgent(name, agents, fallback)),
    reviewer: reviewer && findAgent(reviewer, agents, fallback),
    reviewers: installed.map((kind) => findAgent(null, agents, kind)),
    ...rest,
  };
  // A review that is asked for must not be skipped for want of an agent, which is then reported as missing.
  if (settings.review && settings.agent.kind === "command" && installed.length === 0)
    settings.reviewer ??= findAgent(null, agents, fallback);
  const checks = ownChecks ? [...new Set([...settings.checks, ...ownChecks])] : settings.checks;

  const overrides = Object.keys(own).filter((name): name is keyof TaskSettings => name in settings);
  if (!own.agent && own.agents?.has(settings.agent.name.toLowerCase())) overrides.push("agent");
  if (own.resource) overrides.push("resource");
  Object.assign(
    settings,
    settleResources({ resource, resources, checkResources }, [...checks, smoke, ...settings.finalChecks]),
  );
  const { title, goal, scope, acceptance } = task;
  return { contract: { title, goal, scope, acceptance, checks, smoke }, settings, overrides: overrides.sort(), forge };
}

/** A lead must be able to read and judge, so a plan's `command` agent is not its default. */
export function leadSettings(settings: Settings, installed: readonly NativeKind[]): LeadSettings {
  const { lead, leadAgent, leadWakes, leadBudget, agent, agents } = settings;
  const [fallback = "claude"] = installed;
  const worker = findAgent(agent, agents, fallback);
  const own = leadAgent || worker.kind === "command" ? findAgent(leadAgent, agents, fallback) : worker;
  const { settings: task } = settle(
    { title: "", goal: "", scope: [], acceptance: [], layer: {} },
    // A lead only reads, so it takes no resource.
    { ...settings, resource: [], checkResources: new Map() },
    {},
    installed,
  );
  const bare = {
    setup: null,
    teardown: null,
    checks: [],
    finalChecks: [],
    review: false,
    replicas: [],
    taskBudget: NO_BUDGET,
  };
  return {
    stays: lead,
    wakes: leadWakes,
    budget: leadBudget,
    settings: { ...task, ...bare, agent: own },
  };
}
