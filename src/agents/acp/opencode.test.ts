import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openCodeEnvironment } from "./opencode.ts";

function variables(environment, files = {}) {
  const root = mkdtempSync(join(tmpdir(), "towline-opencode-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  mkdirSync(join(root, ".config/opencode"), { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(root, name), text);
  const turn = { worktree: root, environment: { HOME: root, ...environment }, permissions: "ask", network: false };
  return openCodeEnvironment(turn);
}

test("what the user denies stays denied, in their order, and what they allow becomes a question", () => {
  const { OPENCODE_PERMISSION } = variables(
    { OPENCODE_PERMISSION: '{"web*": "deny"}' },
    {
      ".config/opencode/opencode.jsonc": `{ // Mine
        "permission": { "bash": { "git *": "deny", "curl https://*": "deny", }, }, /* done */ }`,
      "opencode.json": '{"permission": {"bash": {"git status": "allow"}}}',
    },
  );
  const rules = JSON.parse(OPENCODE_PERMISSION);
  expect(Object.entries(rules["bas?"])).toEqual([
    ["*", "ask"],
    ["git *", "deny"],
    ["curl https://*", "deny"],
    ["git status", "ask"],
  ]);
  expect(rules).toMatchObject({ "web*": "deny", "webfetc?": { "*": "deny" } });
});

test("inline settings are kept, and left alone when they cannot be read", () => {
  const own = { model: "a/b", experimental: { continue_loop_on_deny: false, other: 1 } };
  expect(JSON.parse(variables({ OPENCODE_CONFIG_CONTENT: JSON.stringify(own) }).OPENCODE_CONFIG_CONTENT)).toEqual(own);
  expect(variables({ OPENCODE_CONFIG_CONTENT: "{broken" })).not.toHaveProperty("OPENCODE_CONFIG_CONTENT");
});
