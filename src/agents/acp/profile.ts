import type { Reach } from "../../core/definition.ts";
import type { Capabilities, Profile, Profiler } from "../profile.ts";
import { type AcpAgent, type Preset, presetNameOf, presetOf } from "./presets.ts";

const SHELL_WORDS = new Set([".", "cd", "eval", "exec", "export", "set", "source"]);

/** Only a plain first word tells the program. A relative path is looked up in a worktree that may not exist yet. */
function programOf(command: string): string | null {
  const word = /^\s*(\/[\w@+./-]+|[\w@+.-]+)(\s|$)/.exec(command)?.[1];
  return word === undefined || SHELL_WORDS.has(word) || /[;&|\n]/.test(command.trim()) ? null : word;
}

function capabilitiesOf(agent: AcpAgent): Capabilities {
  const name = presetNameOf(agent);
  const known = name === "opencode" || name === "claude-acp" || name === "codex-acp";
  return {
    steer: known || "if-offered",
    resume: known || "if-offered",
    tokens: false,
    cost: false,
    failures: name === "claude-acp",
  };
}

function reachOf({ permissions, network }: Reach, preset: Preset | undefined): string {
  const unconfined = "Towline does not confine it: its commands can reach your files and the network.";
  if (permissions === "full") return `May do anything without asking. ${unconfined}`;
  const commands = preset?.asksToLeaveSandbox
    ? `and runs commands in its own ${permissions === "ask" ? "read-only " : ""}sandbox, asking to leave it`
    : permissions === "ask"
      ? "and asks before each command"
      : "and runs any command without asking";
  const web = network ? "Its web tools are allowed." : "Its web tools need your answer.";
  return `Edits files in its worktree ${commands}. ${web} This holds only as far as the agent asks first. ${unconfined}`;
}

export const acpProfile: Profiler<AcpAgent> = (agent, reach): Profile => {
  const preset = presetOf(agent);
  const product = preset?.product ?? agent.name;
  return {
    product,
    program: programOf(agent.command),
    installCommand: agent.preset && preset ? preset.installCommand : null,
    capabilities: capabilitiesOf(agent),
    // ACP does not name the login, so all sessions of one program count as one account.
    account: `acp:${presetNameOf(agent) ?? agent.name}`,
    billing: `Billed by whichever provider ${product} is set up to use. Towline sees only part of its usage.`,
    overridingKey: null,
    loginAdvice: preset?.loginAdvice ?? `Log in to ${product} again`,
    reach: reachOf(reach, preset),
    confined: false,
    interactive: (session) => preset?.interactive(session) ?? null,
  };
};
