import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PINNED_BIN } from "./agents.ts";

/** The user's settings, relative to HOME. */
export const OPENCODE_SETTINGS = ".config/opencode/opencode.json";

/** Writes OpenCode's settings into a fresh HOME, and returns the variables to add to those of `prepareAgents`. */
export function prepareOpenCode(home: string, server: { url: string }): Record<string, string> {
  if (!existsSync(join(PINNED_BIN, "opencode"))) {
    throw new Error("The pinned OpenCode is not installed. Run: npm ci --prefix test/real/agents");
  }
  const settings = {
    $schema: "https://opencode.ai/config.json",
    model: "scripted/usual",
    share: "disabled",
    enabled_providers: ["scripted"],
    provider: {
      scripted: {
        npm: "@ai-sdk/openai-compatible",
        options: { baseURL: `${server.url}/v1`, apiKey: "dummy-opencode-key" },
        // Prices are in dollars for a million tokens. OpenCode tells the cost only of a model whose limit it knows.
        models: {
          usual: {},
          priced: { cost: { input: 1000, output: 1000, cache_read: 1000 }, limit: { context: 200_000, output: 8_000 } },
        },
      },
    },
  };
  const file = join(home, OPENCODE_SETTINGS);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, `${JSON.stringify(settings, null, 2)}\n`);
  return {
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    // OpenCode installs its plugin library from npm at every start in a fresh HOME.
    npm_config_offline: "true",
    npm_config_registry: server.url,
  };
}
