import type { AgentSpec, TaskSettings } from "./definition.ts";
import { agentOf, type Task } from "./task.ts";

function vendorOf(agent: AgentSpec): string {
  return agent.kind === "acp" ? (agent.preset?.replace(/-acp$/, "") ?? agent.command) : agent.kind;
}

/** Who reviews a worker's commits, if anyone. Two vendors' models share fewer blind spots than one does with itself. */
export function reviewerFor(worker: AgentSpec, { review, reviewer, reviewers }: TaskSettings): AgentSpec | null {
  if (review === false) return null;
  if (reviewer) return reviewer;
  if (worker.kind === "command") return review ? (reviewers[0] ?? null) : null;
  return reviewers.find((other) => vendorOf(other) !== vendorOf(worker)) ?? worker;
}

export function reviewerOf(task: Task): AgentSpec | null {
  return reviewerFor(agentOf(task), task.spec.settings);
}
