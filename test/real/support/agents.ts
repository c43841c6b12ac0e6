import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { NativeKind } from "../../../src/core/definition.ts";

export const AGENT_KINDS: NativeKind[] = ["claude", "codex"];

/** Where `npm ci --prefix test/real/agents` puts the pinned programs. */
export const PINNED_BIN = fileURLToPath(new URL("../agents/node_modules/.bin", import.meta.url));

/** The user's settings for each agent, relative to HOME. */
export const SETTINGS_FILES = { claude: ".claude/settings.json", codex: ".codex/config.toml" } as const;

const CLAUDE_SETTINGS = `${JSON.stringify({ env: { FROM_USER_SETTINGS: "yes" } }, null, 2)}\n`;

// Tests live in the temporary folder, which Codex's sandbox would otherwise leave writable.
const codexSettings = (url: string, retries: number | undefined): string => `model = "gpt-6.3-astra"
model_provider = "scripted"
check_for_update_on_startup = false

[model_providers.scripted]
name = "Scripted"
base_url = "${url}/v1"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
${retries === undefined ? "" : `request_max_retries = 0\nstream_max_retries = ${retries}\n`}
[analytics]
enabled = false

[features]
plugins = false

[sandbox_workspace_write]
exclude_slash_tmp = true
exclude_tmpdir_env_var = true

[shell_environment_policy.set]
FROM_USER_SETTINGS = "yes"
`;

export interface AgentOptions {
  /** How often an agent repeats a failed request, as the user's own setting. Without it, the driver decides. */
  retries?: number;
  /** Claude Code gets a subscription's token in place of the API key. Codex tells its limits with either. */
  subscription?: boolean;
}

/**
 * Writes both agents' settings into a fresh HOME, and returns an environment that is complete by itself: start from
 * it rather than from `process.env`, so that no real login or agent can be reached.
 */
export function prepareAgents(
  home: string,
  server: { url: string },
  { retries, subscription }: AgentOptions = {},
): Record<string, string> {
  if (!AGENT_KINDS.every((kind) => existsSync(join(PINNED_BIN, kind)))) {
    throw new Error("The pinned agents are not installed. Run: npm ci --prefix test/real/agents");
  }
  const settings = { claude: CLAUDE_SETTINGS, codex: codexSettings(server.url, retries) };
  for (const kind of AGENT_KINDS) {
    const file = join(home, SETTINGS_FILES[kind]);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, settings[kind]);
  }
  return {
    HOME: home,
    PATH: [PINNED_BIN, dirname(process.execPath), "/usr/bin", "/bin"].join(delimiter),
    ANTHROPIC_BASE_URL: server.url,
    ...(subscription
      ? { CLAUDE_CODE_OAUTH_TOKEN: "dummy-claude-token" }
      : { ANTHROPIC_API_KEY: "dummy-anthropic-key" }),
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    ...(retries === undefined ? {} : { CLAUDE_CODE_MAX_RETRIES: String(retries) }),
    // Claude Code otherwise leaves its scratch files in the system's temporary folder.
    CLAUDE_CODE_TMPDIR: join(home, "tmp"),
    DISABLE_AUTOUPDATER: "1",
    DISABLE_TELEMETRY: "1",
    OPENAI_API_KEY: "dummy-openai-key",
  };
}
