import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import type { NativeKind } from "../core/definition.ts";
import { describeAgent, findProgram } from "./installed.ts";

function folderWith(files: Record<string, string | object>, mode = 0o644): string {
  const folder = mkdtempSync(join(tmpdir(), "towline-installed-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content), { mode });
  }
  return folder;
}

test("a program is the first executable file of that name in an absolute PATH entry", () => {
  const plain = folderWith({ agent: "" });
  const root = folderWith({ "folder/agent/x": "", "relative/agent": "", "first/agent": "", "last/agent": "" }, 0o755);
  const entries = [plain, `${root}/folder`, relative(".", `${root}/relative`), "", `${root}/first`, `${root}/last`];

  expect(findProgram("agent", { PATH: entries.join(":") })).toBe(`${root}/first/agent`);
  expect(findProgram("agent", {})).toBeUndefined();
  expect(findProgram(`${root}/last/agent`, {})).toBe(`${root}/last/agent`);
  expect(findProgram(`${plain}/agent`, { PATH: `${root}/first` })).toBeUndefined();
});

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
  const agent = { name: kind, kind, model: null, command: null };
  const description = describeAgent(agent, { ...env, HOME: folderWith(files) });

  expect(description.billing).toContain(expected);
  expect(JSON.stringify(description)).not.toContain(SECRET);
});
