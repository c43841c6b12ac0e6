import { acpProfile } from "./acp/profile.ts";
import { claudeProfile } from "./claude/profile.ts";
import { codexProfile } from "./codex/profile.ts";
import type { Profile, Profiler } from "./profile.ts";

const COMMAND: Profile = {
  product: "Command",
  program: null,
  installCommand: null,
  capabilities: { steer: false, resume: false, tokens: false, cost: false, failures: false },
  account: "command",
  billing: "Towline knows of no bill for a command.",
  overridingKey: null,
  loginAdvice: "Mend the command's own credentials",
  reach: "Runs through the shell in its worktree. It is not confined: it can reach your files and the network.",
  confined: false,
  interactive: (): null => null,
};

/** Commands load this at their start, so no profile may import a driver or a schema. */
export const profileOf: Profiler = (agent, reach, environment): Profile => {
  switch (agent.kind) {
    case "command":
      return COMMAND;
    case "claude":
      return claudeProfile(agent, reach, environment);
    case "codex":
      return codexProfile(agent, reach, environment);
    case "acp":
      return acpProfile(agent, reach, environment);
  }
};
