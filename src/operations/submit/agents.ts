import { describeAgent, findProgram } from "../../agents/installed.ts";
import type { AgentSpec, NativeKind } from "../../core/definition.ts";
import { TowlineError } from "../../core/errors.ts";
import type { Environment, Project } from "../../core/plan.ts";
import { findProject, recordConsent, registerProject } from "../../store/projects.ts";
import type { Context } from "../context.ts";

export type ModelAgent = AgentSpec & { kind: NativeKind };

export interface AgentUse {
  project: Pick<Project, "name" | "root" | "gitDir">;
  agent: AgentSpec;
}

/** In the order in which one is taken as the default. */
export const MODEL_AGENTS: readonly ModelAgent[] = (["claude", "codex"] as const).map((kind) => ({
  name: kind,
  kind,
  model: null,
  command: null,
}));

export function installedAgents(environment: Environment): ModelAgent[] {
  return MODEL_AGENTS.filter(({ kind }) => findProgram(kind, environment));
}

export function describeConsent(agent: ModelAgent, environment: Environment): string {
  const { product, billing, reach } = describeAgent(agent, environment);
  return `Agent:   ${product}${agent.model ? ` (${agent.model})` : ""}\nBilling: ${billing}\nReach:   ${reach}`;
}

export function grantConsent(context: Context, project: AgentUse["project"], kinds: readonly NativeKind[]): void {
  const store = context.createStore();
  store.write(() => recordConsent(store, registerProject(store, project), kinds));
}

/** Makes sure that each model agent is installed, and that the user has agreed to it once in each project. */
export async function clearAgents(
  context: Context,
  uses: readonly AgentUse[],
  environment: Environment,
  { yes, again }: { yes?: boolean; again: string },
): Promise<void> {
  const distinct = new Map(
    uses.flatMap(({ project, agent }) =>
      agent.kind === "command"
        ? []
        : [[`${project.gitDir}\0${agent.kind}\0${agent.command}`, { project, agent }] as const],
    ),
  );
  for (const { agent } of distinct.values()) {
    // A relative path is looked for in the task's worktree, which does not exist yet.
    if (/^[^/].*\//.test(agent.command ?? "") || findProgram(agent.command ?? agent.kind, environment)) continue;
    const { product, installCommand } = describeAgent(agent, environment);
    const where = agent.command ? `${agent.command} is not a program` : `there is no \`${agent.kind}\` on PATH`;
    throw new TowlineError(
      "no_agent",
      `The plan needs ${product}, and ${where}. Install it, or set another \`agent\`.`,
      installCommand,
    );
  }
  for (const { project, agent } of distinct.values()) {
    if (findProject(context.store, project.gitDir)?.consents.includes(agent.kind)) continue;
    const details = describeConsent(agent, environment);
    if (yes) context.surface.note(details);
    else if (!context.surface.confirm) {
      const message = `This would be the first run of ${agent.kind} in ${project.name}, and there is no terminal to ask in. Pass --yes to agree.\n${details}`;
      throw new TowlineError("consent_needed", message, `${again} --yes`);
    } else if (!(await context.surface.confirm(`Let this agent work on ${project.name}?`, details))) {
      throw new TowlineError("refused", "Nothing was started.", again);
    }
    grantConsent(context, project, [agent.kind]);
  }
}
