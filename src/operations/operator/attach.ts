import type { NativeKind } from "../../core/definition.ts";

// How each agent is given the server, the skill and the hook.

export const SERVER = "towline";

export interface Attachment {
  /** The server's program, then its arguments. */
  server: [string, ...string[]];
  /** A shell command. */
  hook: string;
  skill: string;
  /** The tools that it may call without asking. */
  harmless: string[];
  /** The variables that the server needs, since plans get their environment from it. */
  variables: string[];
}

/** Claude Code puts what these two print before the model. */
export const HOOK_EVENTS = ["SessionStart", "UserPromptSubmit"];

export function hookEntry(command: string): object {
  return { hooks: [{ type: "command", command }] };
}

function claudeArguments({ server: [command, ...args], hook, skill, harmless }: Attachment): string[] {
  const settings = {
    hooks: Object.fromEntries(HOOK_EVENTS.map((event) => [event, [hookEntry(hook)]])),
    permissions: { allow: harmless.map((tool) => `mcp__${SERVER}__${tool}`) },
  };
  return [
    ...["--mcp-config", JSON.stringify({ mcpServers: { [SERVER]: { command, args } } })],
    ...["--settings", JSON.stringify(settings)],
    ...["--append-system-prompt", skill],
  ];
}

/** The keys of its table in `mcp_servers`. Codex gives a server only the variables that are named. JSON is TOML here. */
export function codexServerKeys({
  server: [command, ...args],
  variables,
}: Pick<Attachment, "server" | "variables">): string[] {
  return Object.entries({ command, args, env_vars: variables }).map(
    ([key, value]) => `${key} = ${JSON.stringify(value)}`,
  );
}

function codexArguments(attachment: Attachment): string[] {
  const settings = [
    // Unless the server is required, the first turn may start without its tools.
    `mcp_servers.${SERVER}={ ${codexServerKeys(attachment).join(", ")}, required = true }`,
    `developer_instructions=${JSON.stringify(attachment.skill)}`,
  ];
  return settings.flatMap((setting) => ["--config", setting]);
}

/** For one process. Nothing is written to the agent's settings. */
export function argumentsFor(kind: NativeKind, attachment: Attachment): string[] {
  return kind === "claude" ? claudeArguments(attachment) : codexArguments(attachment);
}
