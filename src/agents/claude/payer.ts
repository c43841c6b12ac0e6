import { existsSync } from "node:fs";
import type { Environment } from "../../core/plan.ts";
import { type Fields, fieldsOf, readFields, under } from "../files.ts";
import { accountName, type Payer } from "../native.ts";
import { configFolder, userSettings, variablesOf } from "./settings.ts";

const CLOUDS = [
  ["CLAUDE_CODE_USE_BEDROCK", "bedrock", "Amazon Bedrock"],
  ["CLAUDE_CODE_USE_VERTEX", "vertex", "Google Vertex AI"],
  ["CLAUDE_CODE_USE_FOUNDRY", "foundry", "Microsoft Foundry"],
] as const;

function payer(account: string, billing: string, loginAdvice = "Run `claude auth login`"): Payer {
  return { account: `claude:${account}`, billing, loginAdvice, overridingKey: null };
}

/** Who pays when no key does. */
function loginOf(environment: Environment, { CLAUDE_CODE_OAUTH_TOKEN: token }: Fields): Payer {
  if (token) {
    const billing = "Counts against the Claude subscription in CLAUDE_CODE_OAUTH_TOKEN.";
    return payer(accountName("subscription", token), billing, "Set CLAUDE_CODE_OAUTH_TOKEN from `claude setup-token`");
  }
  const state = readFields(under(environment.CLAUDE_CONFIG_DIR || environment.HOME, ".claude.json"));
  if (state.primaryApiKey) {
    const billing = "Billed per token to the Claude Console account that you are logged in to.";
    return payer(accountName("console", state.primaryApiKey), billing);
  }
  const { billingType, accountUuid } = fieldsOf(state.oauthAccount);
  const subscription = accountName("subscription", accountUuid);
  if (/subscription/.test(String(billingType))) {
    return payer(subscription, "Counts against the Claude subscription that you are logged in to.");
  }
  const credentials = under(configFolder(environment), ".credentials.json");
  if (state.oauthAccount || (credentials && existsSync(credentials))) {
    return payer(subscription, "Counts against the Claude account that you are logged in to, usually a subscription.");
  }
  return payer(
    "unknown",
    "Billing is unknown: no API key or login was found. `claude auth status` shows what it will use.",
  );
}

/** In the order in which Claude Code picks its credentials when it runs unattended. */
export function claudePayer(environment: Environment): Payer {
  const variables = variablesOf(environment);
  for (const [name, account, cloud] of CLOUDS) {
    if (!/^(1|true|yes|on)$/i.test(String(variables[name]))) continue;
    return payer(account, `Billed to your ${cloud} account (${name} is set).`, `Renew your ${cloud} credentials`);
  }

  const login = loginOf(environment, variables);
  const keyIn = (name: string, kind: string, billing: string): Payer => ({
    ...payer(accountName(kind, variables[name]), billing, `Put a valid ${kind} in ${name}`),
    overridingKey: login.account.startsWith("claude:subscription") ? name : null,
  });
  if (variables.ANTHROPIC_AUTH_TOKEN) {
    return keyIn("ANTHROPIC_AUTH_TOKEN", "token", "Billed by whoever issued the token in ANTHROPIC_AUTH_TOKEN.");
  }
  if (variables.ANTHROPIC_API_KEY) {
    return keyIn(
      "ANTHROPIC_API_KEY",
      "key",
      "Billed per token to the API key in ANTHROPIC_API_KEY, not to a subscription.",
    );
  }
  const { apiKeyHelper } = userSettings(environment);
  if (!apiKeyHelper) return login;
  const billing = "Billed per token to the API key that your apiKeyHelper setting supplies.";
  return payer(accountName("key", apiKeyHelper), billing, "Make your apiKeyHelper setting supply a valid key");
}
