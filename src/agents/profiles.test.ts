import { expect, test } from "vitest";
import type { NativeKind } from "../core/definition.ts";
import { folderWith } from "./fixtures/folder.ts";
import { profileOf } from "./profiles.ts";

const REACH = { permissions: "workspace", network: false } as const;

function profile(kind: NativeKind, env: Record<string, string>, files: Record<string, string | object> = {}) {
  return profileOf({ name: kind, kind, model: "m", command: null }, REACH, { ...env, HOME: folderWith(files) });
}

const SECRET = "sk-secret";
const SUBSCRIBED = { ".claude.json": { oauthAccount: { billingType: "stripe_subscription" } } };

test.each<[NativeKind, string, Record<string, string>, Record<string, string | object>]>([
  ["claude", "unknown", {}, { ".claude.json": "{ broken" }],
  ["claude", "the Claude subscription", { ANTHROPIC_API_KEY: "", CLAUDE_CODE_USE_BEDROCK: "0" }, SUBSCRIBED],
  ["claude", "usually a subscription", {}, { ".claude/.credentials.json": SECRET }],
  ["claude", "ANTHROPIC_API_KEY", { ANTHROPIC_API_KEY: SECRET }, SUBSCRIBED],
  ["claude", "ANTHROPIC_API_KEY", {}, { ".claude/settings.json": { env: { ANTHROPIC_API_KEY: SECRET } } }],
  ["claude", "apiKeyHelper", {}, { ...SUBSCRIBED, ".claude/settings.json": { apiKeyHelper: `echo ${SECRET}` } }],
  ["claude", "Console", {}, { ".claude.json": { primaryApiKey: SECRET } }],
  ["claude", "Bedrock", { CLAUDE_CODE_USE_BEDROCK: "1", ANTHROPIC_API_KEY: SECRET }, {}],
  ["codex", "unknown", { OPENAI_API_KEY: SECRET }, {}],
  ["codex", "ChatGPT", { OPENAI_API_KEY: SECRET }, { ".codex/auth.json": { tokens: { access_token: SECRET } } }],
  ["codex", "API key", {}, { ".codex/auth.json": { auth_mode: "apikey", OPENAI_API_KEY: SECRET } }],
  ["codex", '"azure"', {}, { ".codex/config.toml": 'model_provider = "azure"\n' }],
  ["codex", "unknown", {}, { ".codex/config.toml": '[profiles.other]\nmodel_provider = "azure"\n' }],
])("billing of %s says %s, and holds no secret", (kind, expected, env, files) => {
  const described = profile(kind, env, files);

  expect(described.billing).toContain(expected);
  expect(JSON.stringify(described)).not.toContain(SECRET);
});

test("a key overrides only a subscription", () => {
  expect(profile("claude", { ANTHROPIC_API_KEY: SECRET }, SUBSCRIBED).overridingKey).toBe("ANTHROPIC_API_KEY");
  expect(profile("claude", { ANTHROPIC_API_KEY: SECRET, CLAUDE_CODE_OAUTH_TOKEN: "t" }).overridingKey).toBe(
    "ANTHROPIC_API_KEY",
  );
  expect(profile("claude", { ANTHROPIC_API_KEY: SECRET }).overridingKey).toBeNull();
  expect(profile("claude", {}, SUBSCRIBED)).toMatchObject({ account: "claude:subscription", overridingKey: null });
});

test.each(["claude", "codex"] as const)("the account of %s changes with its key, and with nothing else", (kind) => {
  const config = 'model_provider = "own"\n[model_providers.own]\nenv_key = "ANTHROPIC_API_KEY"\n';
  const accounts = ["a", "a", "b"].map(
    (key) => profile(kind, { ANTHROPIC_API_KEY: key }, { ".codex/config.toml": config }).account,
  );

  expect(accounts.map((account) => account === accounts[0])).toEqual([true, true, false]);
});

test("an agent's own interface opens on the session", () => {
  expect(profile("claude", {}).interactive("s")).toEqual(["claude", "--resume", "s", "--model", "m"]);
  expect(profile("codex", {}).interactive("s")).toEqual(["codex", "resume", "s", "--model", "m"]);
  expect(profile("codex", {}).interactive(null)).toEqual(["codex", "--model", "m"]);
});

test.runIf(process.platform === "linux")("Claude Code without bubblewrap is unconfined, and says why", () => {
  expect(profile("claude", {})).toMatchObject({
    confined: false,
    reach: expect.stringContaining("bubblewrap and socat"),
  });
});
