import type { Reach } from "../../core/definition.ts";
import type { NativeAgent } from "../native.ts";
import type { Profile, Profiler } from "../profile.ts";
import { claudePayer } from "./payer.ts";
import { sandboxObstacle } from "./sandbox.ts";

function reachOf({ permissions, network }: Reach, obstacle: string | null): string {
  if (permissions === "full")
    return "Does anything without asking, with no sandbox: it can reach your files and the network.";
  const does = `Edits files in its worktree and ${permissions === "ask" ? "asks before each command" : "runs commands without asking"}.`;
  if (obstacle) {
    return `${does} Its commands are not confined: they can reach your files and the network. Claude Code's sandbox is off, because ${obstacle}.`;
  }
  return (
    `${does} In Claude Code's sandbox they can read your files, write only to the worktree and a temporary folder, ` +
    `and ${network ? "reach the network" : "have no network"}. Anything more is a question, unless your own Claude Code settings allow it.`
  );
}

export const claudeProfile: Profiler<NativeAgent> = (agent, reach, environment): Profile => {
  const program = agent.command ?? "claude";
  const obstacle = reach.permissions === "full" ? "permissions are full" : sandboxObstacle(environment);
  return {
    product: "Claude Code",
    program,
    installCommand: "npm install -g @anthropic-ai/claude-code",
    capabilities: { steer: true, resume: true, tokens: true, cost: true, failures: true },
    ...claudePayer(environment),
    reach: reachOf(reach, obstacle),
    confined: obstacle === null,
    interactive: (session) => [
      program,
      ...(session === null ? [] : ["--resume", session]),
      ...(agent.model === null ? [] : ["--model", agent.model]),
    ],
  };
};
