import type { AgentSpec } from "./definition.ts";

export interface Consent {
  /** What a project remembers. */
  key: string;
  what: string;
}

/** What the user has yet to agree to, once in each project, before this agent runs there. */
export function lackingConsents(
  agent: AgentSpec,
  { confined, overridingKey }: { confined: boolean; overridingKey: string | null },
  given: readonly string[],
): Consent[] {
  if (agent.kind === "command") return [];
  const program = agent.kind === "acp" ? (agent.preset ?? agent.command) : agent.kind;
  const needed = [
    { key: program, what: `${agent.name} would run here for the first time` },
    ...(confined ? [] : [{ key: `${program} unconfined`, what: `${agent.name} would run unconfined` }]),
    ...(overridingKey
      ? [
          {
            key: `${program} ${overridingKey}`,
            what: `${overridingKey} would pay for ${agent.name} in place of your subscription`,
          },
        ]
      : []),
  ];
  return needed.filter(({ key }) => !given.includes(key));
}
