import { oneLine } from "../text.ts";
import type { Facts, PlanFacts, Standing, Turn } from "./facts.ts";
import { heldUpBy, runningTurn, tasksIn } from "./facts.ts";
import type { Finding } from "./finding.ts";
import { taskFinding } from "./finding.ts";
import type { Moment } from "./moment.ts";

export function hasSession({ launch: { progress } }: Turn): boolean {
  return progress.session !== undefined || progress.packetReceived === true;
}

function lateLaunch(standing: Standing, { controllerRunning }: Facts, moment: Moment): Finding | undefined {
  const { task, of } = standing;
  const turn = standing.turn?.launch.open ? standing.turn : undefined;
  if (turn ? hasSession(turn) || turn.isOver : task.status !== "working") return undefined;
  const { progress, startedAt = task.since } = turn?.launch ?? {};
  // Setup has a timeout of its own, so the agent's time counts from the start of its turn.
  const since = progress?.pulse?.since ?? startedAt;
  if (!moment.hasPassed(since + of.thresholds.launch)) return undefined;
  const row = { since, ...(turn && { agent: turn.agent.name }) };
  const evidence = "It has no session, and its packet was not delivered.";
  if (!controllerRunning) {
    const known = turn ? "No session is on record, so its packet was not delivered, as far as is known." : evidence;
    return taskFinding("no-session", standing, {
      ...row,
      evidence: `${known} No controller is following it.`,
      fix: `towline task reconcile ${task.id}`,
    });
  }
  if (!turn || !runningTurn(standing)) {
    const doing = progress?.activity
      ? `Its host is at an earlier step (${oneLine(progress.activity, 120)})`
      : "Its parent and worktree are being prepared";
    return taskFinding("no-session", standing, {
      ...row,
      evidence,
      waiting: `${doing}, and the agent starts after that.`,
    });
  }
  const fix =
    turn.launch.purpose === "review"
      ? `towline session interrupt ${task.id}`
      : `towline session stop ${task.id} --force && towline task retry ${task.id}`;
  return taskFinding("no-session", standing, {
    ...row,
    evidence: `${evidence} Its agent was started, and has not answered.`,
    dependents: heldUpBy(standing),
    fix,
  });
}

export function lateLaunches(of: PlanFacts, facts: Facts, moment: Moment): Finding[] {
  return tasksIn(of, "working", "verifying").flatMap((standing) => lateLaunch(standing, facts, moment) ?? []);
}
