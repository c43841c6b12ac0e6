import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import type { AgentSpec, NativeKind } from "../core/definition.ts";
import { claudeBilling, codexBilling, type Environment } from "./billing.ts";

/** What the user is shown before an agent first runs. `billing` and `reach` are whole sentences. */
export interface AgentDescription {
  product: string;
  billing: string;
  reach: string;
  installCommand: string;
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The absolute path of a program that is given by its name on PATH, or by a path. */
export function findProgram(name: string, env: Environment): string | undefined {
  if (name.includes("/")) return isProgram(name) ? resolve(name) : undefined;
  // A relative entry would mean another folder once the agent starts in its worktree.
  const folders = (env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return folders.map((folder) => join(folder, name)).find(isProgram);
}

export function describeAgent(agent: AgentSpec & { kind: NativeKind }, env: Environment): AgentDescription {
  switch (agent.kind) {
    case "claude":
      return {
        product: "Claude Code",
        billing: claudeBilling(env),
        reach:
          "Edits files in its worktree and runs any command without asking. Its commands are not confined: " +
          "they can reach your files and the network, unless your own Claude Code settings stop them.",
        installCommand: "npm install -g @anthropic-ai/claude-code",
      };
    case "codex":
      return {
        product: "Codex",
        billing: codexBilling(env),
        reach:
          "Runs in Codex's workspace-write sandbox without asking. It can read your files, writes only to its " +
          "worktree and temporary folders, and has no network, unless your own Codex settings allow more.",
        installCommand: "npm install -g @openai/codex",
      };
  }
}
