import type { Reach } from "../../core/definition.ts";
import type { Environment } from "../../core/plan.ts";
import { oneLine } from "../../core/text.ts";
import { fieldsOf, readFields, readText, under } from "../files.ts";
import { accountName, type NativeAgent, type Payer } from "../native.ts";
import type { Profile, Profiler } from "../profile.ts";

function payer(account: string, billing: string, loginAdvice = "Run `codex login`"): Payer {
  return { account: `codex:${account}`, billing, loginAdvice, overridingKey: null };
}

/** The variable that holds a provider's key, from that provider's table in config.toml. */
function keyVariable(tables: string[], provider: string): string | undefined {
  const table = tables.find((text) => text.replace(/["']/g, "").startsWith(`model_providers.${provider}]`));
  return /^\s*env_key\s*=\s*["'](\w+)["']/m.exec(table ?? "")?.[1];
}

/** Codex's app server ignores OPENAI_API_KEY and CODEX_API_KEY, unless a provider in its settings names them. */
function codexPayer(environment: Environment): Payer {
  const folder = environment.CODEX_HOME || under(environment.HOME, ".codex");
  const [topLevel = "", ...tables] = readText(under(folder, "config.toml")).split(/^\s*\[/m);
  const provider = /^\s*model_provider\s*=\s*["']([^"'\n]+)["']/m.exec(topLevel)?.[1] ?? "openai";
  if (provider !== "openai") {
    const name = oneLine(provider, 40);
    const variable = keyVariable(tables, provider);
    return payer(
      accountName(name.replace(/[^\w.-]/g, "-"), variable && environment[variable]),
      `Billed by the provider "${name}" in your Codex settings.`,
      variable ? `Put a valid key in ${variable}` : `Mend the credentials of "${name}" in your Codex settings`,
    );
  }

  const login = readFields(under(folder, "auth.json"));
  const mode = login.auth_mode ?? (login.OPENAI_API_KEY ? "apikey" : login.tokens && "chatgpt");
  if (mode === "apikey") {
    const billing = "Billed per token to the API key that Codex is logged in with.";
    return payer(accountName("key", login.OPENAI_API_KEY), billing, "Run `codex login --with-api-key`");
  }
  if (mode === "chatgpt") {
    const account = accountName("subscription", fieldsOf(login.tokens).account_id);
    return payer(account, "Counts against the ChatGPT subscription that you are logged in to.");
  }
  return payer("unknown", "Billing is unknown: no saved login was found. `codex login status` shows what it will use.");
}

function reachOf({ permissions, network }: Reach): string {
  if (permissions === "full")
    return "Does anything without asking, with no sandbox: it can reach your files and the network.";
  if (permissions === "ask") {
    return "Edits files in its worktree and asks before each command. A command that you allow may run outside Codex's sandbox.";
  }
  return (
    "Edits files in its worktree and runs commands without asking. In Codex's sandbox they can read your files, " +
    `write only to the worktree and temporary folders, and ${network ? "reach the network" : "have no network"}. ` +
    "Anything more is a question, unless your own Codex settings allow it."
  );
}

export const codexProfile: Profiler<NativeAgent> = (agent, reach, environment): Profile => {
  const program = agent.command ?? "codex";
  return {
    product: "Codex",
    program,
    installCommand: "npm install -g @openai/codex",
    capabilities: { steer: true, resume: true, tokens: true, cost: false, failures: true },
    ...codexPayer(environment),
    reach: reachOf(reach),
    confined: reach.permissions === "workspace",
    interactive: (session) => [
      program,
      ...(session === null ? [] : ["resume", session]),
      ...(agent.model === null ? [] : ["--model", agent.model]),
    ],
  };
};
