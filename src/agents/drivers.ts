import type { AgentSpec } from "../core/definition.ts";
import { commandDriver } from "./command.ts";
import type { Driver } from "./driver.ts";

/** The protocol drivers load on demand: a command agent needs no schemas. Give a driver only the agent it is for. */
export async function driverFor(agent: AgentSpec): Promise<Driver> {
  switch (agent.kind) {
    case "command":
      return commandDriver;
    case "claude":
      return (await import("./claude/driver.ts")).claudeDriver;
    case "codex":
      return (await import("./codex/driver.ts")).codexDriver;
    case "acp":
      return (await import("./acp/driver.ts")).acpDriver;
  }
}
