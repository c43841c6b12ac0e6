import { BUDGET_KINDS } from "./budget.ts";
import type { AgentSpec, Contract, TaskSettings } from "./definition.ts";
import { ACP_PRESETS } from "./definition.ts";
import { oneLine } from "./text.ts";
import type { Budget } from "./usage.ts";

/** Something in a plan that only the user can allow: a command, or a setting that widens what its agents may do. */
export interface Grant {
  key: string;
  /** It leaves out the values of `env`, which may be secret. */
  what: string;
}

export function commandGrants(commands: readonly (string | null)[]): Grant[] {
  return commands.flatMap((command) => (command ? { key: `$ ${command}`, what: `\`${oneLine(command, 300)}\`` } : []));
}

/** An agent that is started as Towline starts it needs consent, which is asked for elsewhere. */
export function agentGrants(agents: readonly (AgentSpec | null)[]): Grant[] {
  const isPreset = (agent: AgentSpec): boolean =>
    agent.kind === "acp" && agent.preset !== null && agent.command === ACP_PRESETS[agent.preset];
  return commandGrants(agents.map((agent) => (agent && !isPreset(agent) ? agent.command : null)));
}

export type Granting = Pick<
  TaskSettings,
  | "setup"
  | "teardown"
  | "checks"
  | "finalChecks"
  | "env"
  | "permissions"
  | "network"
  | "extraUsage"
  | "resets"
  | "sendIncluded"
>;

export function settingGrants(settings: Granting): Grant[] {
  const { setup, teardown, checks, finalChecks, env, permissions, network, extraUsage } = settings;
  const widened = [
    permissions === "full" && "permissions: full",
    network && "network: true",
    extraUsage && "extraUsage: true",
    settings.sendIncluded && "sendIncluded: true",
  ];
  return [
    ...commandGrants([setup, teardown, ...checks, ...finalChecks]),
    ...commandGrants(settings.resets?.map(({ command }) => command) ?? []),
    // A variable such as NODE_OPTIONS runs code as well as a command does.
    ...Object.entries(env).map(([name, value]) => ({ key: `env ${name}=${value}`, what: `env: ${name}` })),
    ...widened.flatMap((setting) => (setting ? { key: setting, what: setting } : [])),
  ];
}

export interface Terms {
  contract: Pick<Contract, "checks" | "smoke">;
  settings: TaskSettings;
}

export function taskGrants({ contract, settings }: Terms): Grant[] {
  return [
    ...agentGrants([settings.agent, settings.reviewer, ...settings.reviewers, ...settings.replicas]),
    ...settingGrants(settings),
    ...commandGrants([...contract.checks, contract.smoke]),
  ];
}

export function without(wanted: readonly Grant[], approved: readonly Grant[]): Grant[] {
  const known = new Set(approved.map(({ key }) => key));
  return [...new Map(wanted.map((grant) => [grant.key, grant])).values()].filter(({ key }) => !known.has(key));
}

/** Whether it allows more than the user has. Theirs is the stored one, or else that of the settings. */
export function isRaised(wanted: Budget, settings: Budget, stored: Budget | undefined): boolean {
  const limits = stored ?? settings;
  return BUDGET_KINDS.some((kind) => {
    const asked = wanted[kind] ?? Infinity;
    // A limit that the user has since written in the settings is their word too.
    return asked > (limits[kind] ?? Infinity) && wanted[kind] !== (settings[kind] ?? undefined);
  });
}
