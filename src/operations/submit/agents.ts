import { findProgram, mayBeInstalled } from "../../agents/installed.ts";
import type { Profile } from "../../agents/profile.ts";
import { profileOf } from "../../agents/profiles.ts";
import { type Consent, lackingConsents } from "../../core/consent.ts";
import type { AgentSpec, ModelAgent, NativeKind, Reach, TaskSettings } from "../../core/definition.ts";
import { NATIVE_KINDS } from "../../core/definition.ts";
import { TowlineError } from "../../core/errors.ts";
import type { Environment, Project } from "../../core/plan.ts";
import { pickerFor } from "../../core/replica.ts";
import { reviewerFor } from "../../core/reviewer.ts";
import { listOf } from "../../core/text.ts";
import { readHomeNats } from "../../intake/home-settings.ts";
import { findProject, recordConsent, registerProject } from "../../store/projects.ts";
import type { Context } from "../context.ts";
import type { LoadedPlan } from "./load.ts";

export interface AgentUse {
  project: Pick<Project, "name" | "root" | "gitDir">;
  settings: TaskSettings;
  /** The agent only reviews there. */
  reviews?: boolean;
}

type NativeAgent = ModelAgent & { kind: NativeKind };

export const DEFAULT_REACH: Reach = { permissions: "workspace", network: false };

/** In the order in which one is taken as the default. */
export const NATIVE_AGENTS: readonly NativeAgent[] = NATIVE_KINDS.map((kind) => ({
  name: kind,
  kind,
  model: null,
  command: null,
}));

export function installedAgents(environment: Environment): NativeAgent[] {
  return NATIVE_AGENTS.filter(({ kind }) => findProgram(kind, environment));
}

export function usesOf({ tasks, lead, repository }: LoadedPlan): AgentUse[] {
  const workers = tasks
    .filter(({ ticked }) => !ticked)
    .map(({ pin, settings }) => ({ project: pin.repository, settings }));
  return lead.stays ? [...workers, { project: repository, settings: lead.settings }] : workers;
}

export function describeConsent(agent: AgentSpec, { product, billing, reach }: Profile): string {
  return `Agent:   ${product}${"model" in agent && agent.model ? ` (${agent.model})` : ""}\nBilling: ${billing.replace(/^Billing is u/, "U")}\nReach:   ${reach}`;
}

export function grantConsent(context: Context, project: AgentUse["project"], consents: readonly Consent[]): void {
  const store = context.createStore();
  store.write(() =>
    recordConsent(
      store,
      registerProject(store, project),
      consents.map(({ key }) => key),
    ),
  );
}

const REVIEWERS_REACH = "Reads each commit, in a worktree of its own. Nothing that it writes is kept.";

function withReviewer(use: AgentUse): AgentUse[] {
  const agent = reviewerFor(use.settings.agent, use.settings);
  const isOther = agent !== null && agent.name !== use.settings.agent.name;
  return isOther ? [use, { ...use, reviews: true, settings: { ...use.settings, agent } }] : [use];
}

/** Any replica may be picked, and then have its work reviewed as the task's. */
function withReplicas(use: AgentUse): AgentUse[] {
  const { settings } = use;
  const as = (agent: AgentSpec): AgentUse => ({ ...use, settings: { ...settings, agent } });
  const workers = [...settings.replicas.map(as), use].flatMap(withReviewer);
  const picker = settings.replicas.length > 0 && !settings.synthesis ? pickerFor(settings) : null;
  return picker ? [...workers, { ...as(picker), reviews: true }] : workers;
}

/** Each different way in which a model agent is used, with its profile. */
function profiled(uses: readonly AgentUse[], environment: Environment): (AgentUse & { profile: Profile })[] {
  const distinct = new Map<string, AgentUse>();
  for (const use of uses.flatMap(withReplicas)) {
    const { agent, permissions, network, env } = use.settings;
    const key = JSON.stringify([use.project.gitDir, agent, permissions, network, env]);
    if (agent.kind !== "command" && !(use.reviews && distinct.has(key))) distinct.set(key, use);
  }
  return [...distinct.values()].map((use) => ({
    ...use,
    profile: profileOf(use.settings.agent, use.settings, { ...environment, ...use.settings.env }),
  }));
}

/**
 * Makes sure that each model agent is installed, and that the user has agreed to how it will run, once
 * in each project.
 */
export async function clearAgents(
  context: Context,
  uses: readonly AgentUse[],
  environment: Environment,
  { yes, again }: { yes?: boolean; again: string },
): Promise<void> {
  const all = profiled(uses, environment);
  for (const { settings, profile, reviews } of all) {
    const { program, product, installCommand } = profile;
    // A joined machine may have it. If none does, its tasks say so.
    if (
      program === null ||
      mayBeInstalled(program, { ...environment, ...settings.env }) ||
      readHomeNats(context.home.settings)
    )
      continue;
    const where = program.includes("/") ? `${program} is not a program` : `there is no \`${program}\` on PATH`;
    throw new TowlineError(
      "no_agent",
      `The plan needs ${product}, and ${where}. Install it, or set another \`${reviews ? "reviewer" : settings.replicas.includes(settings.agent) ? "replicas" : "agent"}\`.`,
      installCommand,
    );
  }
  for (const { project, settings, profile, reviews } of all) {
    const lacking = lackingConsents(
      settings.agent,
      profile,
      findProject(context.store, project.gitDir)?.consents ?? [],
    );
    if (lacking.length === 0) continue;
    const role = reviews
      ? " It would review the work; `reviewer` names another, and `review: false` turns that off."
      : "";
    const details = `In ${project.name}, ${listOf(lacking.map(({ what }) => what))}.${role}\n${describeConsent(settings.agent, reviews ? { ...profile, reach: REVIEWERS_REACH } : profile)}`;
    if (yes) context.surface.note(details);
    else if (!context.surface.confirm) {
      throw new TowlineError(
        "consent_needed",
        `${details}\n${context.identity.role === "user" ? "There is no terminal to ask in. Pass --yes to agree." : "Only the user can agree, with this command."}`,
        `${again} --yes`,
      );
    } else if (!(await context.surface.confirm(`Let this agent work on ${project.name}?`, details))) {
      throw new TowlineError("refused", "Nothing was started.", again);
    }
    grantConsent(context, project, lacking);
  }
}

/** A budget holds only as far as the agent tells what it uses. */
export function warnOfBlindBudgets(context: Context, { tasks, budget }: LoadedPlan): string[] {
  const blind = new Map<string, string>();
  for (const kind of ["cost", "tokens"] as const) {
    const limited = tasks.filter(({ settings }) => budget[kind] !== null || settings.taskBudget[kind] !== null);
    const uses = limited.flatMap(({ settings }) =>
      [settings.agent, ...settings.replicas].map((agent) => ({ agent, settings })),
    );
    for (const [name, { agent, settings }] of new Map(uses.map((use) => [use.agent.name, use]))) {
      if (profileOf(agent, settings, context.environment()).capabilities[kind]) continue;
      blind.set(name, blind.has(name) ? `cost or ${kind}` : kind);
    }
  }
  const warnings = [...new Set(blind.values())].map((what) => {
    const names = [...blind].filter(([, its]) => its === what).map(([name]) => name);
    return `The budget cannot be relied on for ${listOf(names)}, whose ${what} Towline is not told in full. A budget of time always holds.`;
  });
  for (const warning of warnings) context.surface.warn(warning);
  return warnings;
}
