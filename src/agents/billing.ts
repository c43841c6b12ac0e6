import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { oneLine } from "../core/text.ts";

// These sentences are printed. They may name a variable or a setting, and never hold a credential's value.

export type Environment = Record<string, string | undefined>;
type Fields = Record<string, unknown>;

const CLAUDE_CLOUDS = {
  CLAUDE_CODE_USE_BEDROCK: "Amazon Bedrock",
  CLAUDE_CODE_USE_VERTEX: "Google Vertex AI",
  CLAUDE_CODE_USE_FOUNDRY: "Microsoft Foundry",
};

/** With no folder there is no file: the current folder must not stand in for a missing HOME. */
function under(folder: string | undefined, name: string): string | undefined {
  return folder ? join(folder, name) : undefined;
}

function readText(path: string | undefined): string {
  try {
    return path ? readFileSync(path, "utf8") : "";
  } catch {
    return "";
  }
}

function fieldsOf(value: unknown): Fields {
  return typeof value === "object" && value !== null ? { ...value } : {};
}

function readFields(path: string | undefined): Fields {
  try {
    return fieldsOf(JSON.parse(readText(path)));
  } catch {
    return {};
  }
}

/** In the order in which Claude Code picks its credentials when it runs unattended. */
export function claudeBilling(env: Environment): string {
  const folder = env.CLAUDE_CONFIG_DIR || under(env.HOME, ".claude");
  const settings = readFields(under(folder, "settings.json"));
  const variables = { ...env, ...fieldsOf(settings.env) };

  for (const [name, cloud] of Object.entries(CLAUDE_CLOUDS)) {
    if (/^(1|true|yes|on)$/i.test(String(variables[name]))) return `Billed to your ${cloud} account (${name} is set).`;
  }
  if (variables.ANTHROPIC_AUTH_TOKEN) return "Billed by whoever issued the token in ANTHROPIC_AUTH_TOKEN.";
  if (variables.ANTHROPIC_API_KEY)
    return "Billed per token to the API key in ANTHROPIC_API_KEY, not to a subscription.";
  if (settings.apiKeyHelper) return "Billed per token to the API key that your apiKeyHelper setting supplies.";
  if (variables.CLAUDE_CODE_OAUTH_TOKEN) return "Counts against the Claude subscription in CLAUDE_CODE_OAUTH_TOKEN.";

  const state = readFields(under(env.CLAUDE_CONFIG_DIR || env.HOME, ".claude.json"));
  if (state.primaryApiKey) return "Billed per token to the Claude Console account that you are logged in to.";
  if (/subscription/.test(String(fieldsOf(state.oauthAccount).billingType))) {
    return "Counts against the Claude subscription that you are logged in to.";
  }
  const credentials = under(folder, ".credentials.json");
  if (state.oauthAccount || (credentials && existsSync(credentials))) {
    return "Counts against the Claude account that you are logged in to, usually a subscription.";
  }
  return "Billing is unknown: no API key or login was found. `claude auth status` shows what it will use.";
}

/** Codex's app server ignores OPENAI_API_KEY and CODEX_API_KEY, unless a provider in its settings names them. */
export function codexBilling(env: Environment): string {
  const folder = env.CODEX_HOME || under(env.HOME, ".codex");
  const [topLevel = ""] = readText(under(folder, "config.toml")).split(/^\s*\[/m);
  const provider = /^\s*model_provider\s*=\s*["']([^"'\n]+)["']/m.exec(topLevel)?.[1] ?? "openai";
  if (provider !== "openai") return `Billed by the provider "${oneLine(provider, 40)}" in your Codex settings.`;

  const login = readFields(under(folder, "auth.json"));
  const mode = login.auth_mode ?? (login.OPENAI_API_KEY ? "apikey" : login.tokens && "chatgpt");
  if (mode === "apikey") return "Billed per token to the API key that Codex is logged in with.";
  if (mode === "chatgpt") return "Counts against the ChatGPT subscription that you are logged in to.";
  return "Billing is unknown: no saved login was found. `codex login status` shows what it will use.";
}
