import { commandDriver } from "./command.ts";
import type { Turn, TurnHost, TurnResult } from "./driver.ts";

/** Runs one turn with the agent's driver. The protocol drivers load on demand: a command agent needs no schemas. */
export async function runTurn(turn: Turn, host: TurnHost): Promise<TurnResult> {
  const { agent } = turn;
  switch (agent.kind) {
    case "command":
      return commandDriver({ ...turn, agent }, host);
    case "claude":
      return (await import("./claude/driver.ts")).claudeDriver({ ...turn, agent }, host);
    case "codex":
      return (await import("./codex/driver.ts")).codexDriver({ ...turn, agent }, host);
  }
}
