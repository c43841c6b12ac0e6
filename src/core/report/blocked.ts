import { explainBlock } from "../explain.ts";
import { oneLine } from "../text.ts";
import { describeExit } from "./activity.ts";
import type { Facts, PlanFacts, Standing } from "./facts.ts";
import { heldUpBy, tasksIn } from "./facts.ts";
import type { Finding } from "./finding.ts";
import { sentence, taskFinding } from "./finding.ts";
import type { Moment } from "./moment.ts";
import { needsProviderFix } from "./provider.ts";
import { unfinishedCall } from "./workers.ts";

/** The causes that have a finding of their own kind. */
function isToldElsewhere({ task: { block }, questions }: Standing): boolean {
  const cause = block?.cause;
  if (cause?.kind === "question") return questions.some(({ state }) => state === "open");
  return cause?.kind === "parked" || needsProviderFix(cause);
}

/** Its agent took the packet, did nothing, and went away by itself in the middle of the turn. */
function abandoned(standing: Standing, moment: Moment): Finding | undefined {
  const { task, turn, of } = standing;
  const { pulse, packetReceived } = turn?.launch.progress ?? {};
  const cause = task.block?.cause;
  const hasDied =
    cause?.kind === "interruptions" ||
    cause?.kind === "agent" ||
    (cause?.kind === "failed" && cause.failure.kind === "agent");
  const didNothing = turn?.agent.kind === "command" ? task.changes?.total === 0 : pulse?.calls === 0;
  if (!hasDied || !packetReceived || !didNothing || !pulse?.exit || pulse.exit.killed !== null) return undefined;
  if (moment.hasPassed(pulse.exit.at + of.thresholds.abandoned)) return undefined;
  const { lastLine, at } = pulse.exit;
  return taskFinding("abandoned", standing, {
    since: at,
    evidence: `Its packet was delivered, nothing was done, and its process ${describeExit(pulse.exit)}. ${lastLine ? `Its last line: ${sentence(oneLine(lastLine, 300))}` : "It printed nothing."}`,
    dependents: heldUpBy(standing),
    fix: `towline task retry ${task.id}`,
  });
}

export function blockedTasks(of: PlanFacts, facts: Facts, moment: Moment): Finding[] {
  return tasksIn(of, "blocked").flatMap((standing) => {
    const { id, block } = standing.task;
    if (!block || isToldElsewhere(standing)) return [];
    const { reason, fix } = explainBlock(id, block);
    const { kind } = block.cause;
    const row = { evidence: sentence(reason), dependents: heldUpBy(standing) };
    if (kind === "opened" && facts.opened.has(id))
      return taskFinding("blocked", standing, { ...row, waiting: "You have it open." });
    return (
      abandoned(standing, moment) ??
      unfinishedCall(standing) ??
      taskFinding(kind === "budget" ? "budget" : "blocked", standing, {
        ...row,
        fix: fix ?? `towline task retry ${id}`,
      })
    );
  });
}
