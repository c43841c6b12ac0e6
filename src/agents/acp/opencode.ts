import { rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import type { Reach } from "../../core/definition.ts";
import type { Environment } from "../../core/plan.ts";
import type { Place, Turn } from "../driver.ts";
import { type Fields, readText } from "../files.ts";

type Setting = Place & Reach & Pick<Turn, "review"> & Partial<Pick<Turn, "tools">>;

const fields = z.record(z.string(), z.unknown());
const STRING_OR_COMMENT = /("(?:[^"\\]|\\.)*")|\/\/.*|\/\*[\s\S]*?\*\//g;
const STRING_OR_LAST_COMMA = /("(?:[^"\\]|\\.)*")|,(?=\s*[}\]])/g;

/** OpenCode's settings are JSON with comments and trailing commas. */
function parseSettings(text: string): Fields | undefined {
  try {
    return fields.parse(JSON.parse(text.replace(STRING_OR_COMMENT, "$1").replace(STRING_OR_LAST_COMMA, "$1")));
  } catch {
    return undefined;
  }
}

/** A bare action stands for one rule that matches everything. */
function rulesOf(value: unknown): Fields {
  return typeof value === "string" ? { "*": value } : (fields.safeParse(value).data ?? {});
}

/** The user's `permission` setting, merged in the order in which OpenCode reads it. */
function userPermissions({ environment: env, worktree }: Place): Fields {
  const inFolder = (folder: string | undefined): string[] =>
    folder ? [join(folder, "opencode.json"), join(folder, "opencode.jsonc")] : [];
  const configHome = env.XDG_CONFIG_HOME || (env.HOME && join(env.HOME, ".config"));
  const files = [
    ...inFolder(configHome && join(configHome, "opencode")),
    ...(env.OPENCODE_CONFIG ? [env.OPENCODE_CONFIG] : []),
    ...[worktree, join(worktree, ".opencode"), env.HOME && join(env.HOME, ".opencode")].flatMap(inFolder),
    ...inFolder(env.OPENCODE_CONFIG_DIR),
  ];
  const layers = [...files.map(readText), env.OPENCODE_CONFIG_CONTENT ?? ""].map(parseSettings);
  const merged: Fields = {};
  for (const layer of [...layers.map((layer) => layer?.permission), parseSettings(env.OPENCODE_PERMISSION ?? "")]) {
    for (const [tool, rules] of Object.entries(rulesOf(layer))) {
      const deep = typeof rules === "object" && typeof merged[tool] === "object";
      merged[tool] = deep ? { ...rulesOf(merged[tool]), ...rulesOf(rules) } : rules;
    }
  }
  return merged;
}

function matches(wildcard: string, name: string): boolean {
  const escaped = wildcard.replace(/[.+^${}()|[\]\\]/g, "\\$&");
  return new RegExp(`^${escaped.replaceAll("*", ".*").replaceAll("?", ".")}$`).test(name);
}

/**
 * Asks about `pattern`. The last matching rule wins, so the user's are repeated after it, and what
 * they deny stays so.
 */
function asking(tool: string, pattern: string, user: Fields): Fields {
  const rules = new Map([[pattern, "ask"]]);
  for (const [wildcard, own] of Object.entries(user)) {
    for (const [ownPattern, action] of matches(wildcard, tool) ? Object.entries(rulesOf(own)) : []) {
      rules.delete(ownPattern);
      rules.set(ownPattern, action === "deny" ? "deny" : "ask");
    }
  }
  return Object.fromEntries(rules);
}

/** A wildcard for a tool. Its plain name would be merged into the user's entry, and this is added after them all. */
const lastEntry = (tool: string): string => `${tool.slice(0, -1)}?`;

/** For a reviewer's checkout. OpenCode runs the plugins that these hold or name, even with project settings off. */
export function removeProjectSettings(worktree: string): void {
  for (const name of [".opencode", "opencode.json", "opencode.jsonc"])
    rmSync(join(worktree, name), { recursive: true, force: true });
}

/** For each tool, what it must ask about. */
function patternsOf({ permissions, network, review }: Setting): Record<string, string> {
  // Not `read`, which adds the AGENTS.md files above a file as instructions and starts its language server.
  if (review) return { grep: "*", glob: "*", bash: "*" };
  return {
    ...(permissions !== "full" && { edit: "../*" }),
    ...(permissions !== "full" && !network && { webfetch: "*", websearch: "*" }),
    ...(permissions === "ask" && { bash: "*" }),
  };
}

/** The variables that make OpenCode ask about what is beyond a turn's reach. By itself it allows nearly everything. */
export function openCodeEnvironment(turn: Setting): Environment {
  const { environment, review } = turn;
  const user = userPermissions(turn);
  const guards = Object.entries(patternsOf(turn)).map(([tool, pattern]) => [
    lastEntry(tool),
    asking(tool, pattern, user),
  ]);
  const inline = parseSettings(environment.OPENCODE_CONFIG_CONTENT || "{}");
  // Otherwise one refused call ends the whole turn.
  const experimental = { continue_loop_on_deny: true, ...fields.safeParse(inline?.experimental).data };
  return {
    OPENCODE_PERMISSION: JSON.stringify({
      ...parseSettings(environment.OPENCODE_PERMISSION ?? ""),
      // A reviewer has no tools but those that follow.
      ...(review && { "?*": "deny", ...(turn.tools && { [`${turn.tools.name}_*`]: "allow" }) }),
      ...Object.fromEntries(guards),
      // OpenCode does not pass on a subagent's permission requests, and the subagent would wait for ever.
      [lastEntry("task")]: "deny",
    }),
    ...(inline && { OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...inline, experimental }) }),
    ...(review && { OPENCODE_DISABLE_PROJECT_CONFIG: "1", OPENCODE_DISABLE_EXTERNAL_SKILLS: "1" }),
  };
}
