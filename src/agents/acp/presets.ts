import { ACP_PRESETS, type AcpPreset, type AgentSpec, type Reach } from "../../core/definition.ts";

export type AcpAgent = AgentSpec & { kind: "acp" };

/** What Towline knows of one ACP program, beyond what it says in the protocol. */
export interface Preset {
  product: string;
  installCommand: string;
  loginAdvice: string;
  interactive(session: string | null): string[];
  /** The mode in which it leaves each decision to Towline. */
  mode?(reach: Reach): string;
  /** A prompt that is sent during a turn joins that turn, and both are answered at its end. */
  mergesPrompts?: true;
  /** The `usage` of a prompt's answer holds nothing from earlier prompts. */
  freshUsage?: true;
  /** It runs commands in a sandbox, and asks about one only to run it outside. */
  asksToLeaveSandbox?: true;
}

const opener =
  (program: string, resume?: string): Preset["interactive"] =>
  (session) =>
    session !== null && resume ? [program, resume, session] : [program];

export const PRESETS: Record<AcpPreset, Preset> = {
  opencode: {
    product: "OpenCode",
    installCommand: "npm install -g opencode-ai",
    loginAdvice: "Run `opencode auth login`",
    interactive: opener("opencode", "--session"),
    mergesPrompts: true,
    freshUsage: true,
  },
  gemini: {
    product: "Gemini CLI",
    installCommand: "npm install -g @google/gemini-cli",
    loginAdvice: "Run `gemini` and sign in",
    interactive: opener("gemini", "--resume"),
    mode: () => "default",
  },
  qwen: {
    product: "Qwen Code",
    installCommand: "npm install -g @qwen-code/qwen-code",
    loginAdvice: "Run `qwen` and enter `/auth`",
    interactive: opener("qwen", "--resume"),
    mode: () => "default",
  },
  goose: {
    product: "goose",
    installCommand: "brew install block-goose-cli",
    loginAdvice: "Run `goose configure`",
    interactive: (session) => ["goose", "session", ...(session === null ? [] : ["--resume", "--session-id", session])],
    mode: () => "approve",
  },
  copilot: {
    product: "GitHub Copilot CLI",
    installCommand: "npm install -g @github/copilot",
    loginAdvice: "Run `copilot login`",
    interactive: (session) => (session === null ? ["copilot"] : ["copilot", `--resume=${session}`]),
  },
  "claude-acp": {
    product: "Claude Code (ACP bridge)",
    installCommand: "npm install -g @agentclientprotocol/claude-agent-acp",
    loginAdvice: "Run `claude auth login`",
    interactive: opener("claude", "--resume"),
    // It starts in `auto`, where a model decides, and refuses `bypassPermissions` to root.
    mode: () => "default",
    freshUsage: true,
  },
  "codex-acp": {
    product: "Codex (ACP bridge)",
    installCommand: "npm install -g @agentclientprotocol/codex-acp",
    loginAdvice: "Run `codex login`",
    interactive: opener("codex", "resume"),
    // It starts in `agent`, where a model decides. No mode asks about a command that its sandbox allows.
    mode: ({ permissions }) =>
      ({ workspace: "workspace-write", ask: "read-only", full: "agent-full-access" })[permissions],
    freshUsage: true,
    asksToLeaveSandbox: true,
  },
};

/** The preset that an agent names, or whose program its own command runs, as in `npx opencode-ai@1 acp`. */
export function presetNameOf({ preset, command }: AcpAgent): AcpPreset | undefined {
  if (preset) return preset;
  const names = Object.keys(ACP_PRESETS) as AcpPreset[];
  const words = command
    .split(/[\s'"]+/)
    .map((word) => word.replace(/^.*\//, "").replace(/(-ai|-cli|-code)?(@.*)?$/, ""));
  return names.find((name) => ACP_PRESETS[name].split(" ").every((word) => words.includes(word)));
}

export function presetOf(agent: AcpAgent): Preset | undefined {
  const name = presetNameOf(agent);
  return name && PRESETS[name];
}

export function productOf(agent: AcpAgent): string {
  return presetOf(agent)?.product ?? `The ACP agent "${agent.name}"`;
}
