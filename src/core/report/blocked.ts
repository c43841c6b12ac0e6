import type { Block, Cause } from "../cause.ts";
import { explainBlock } from "../explain.ts";
import { groupBy } from "../groups.ts";
import { oneLine } from "../text.ts";
import { describeExit } from "./activity.ts";
import type { Facts, PlanFacts, Standing } from "./facts.ts";
import { heldUpBy, tasksIn } from "./facts.ts";
import type { Finding } from "./finding.ts";
import { forEach, planFinding, sentence, taskFinding } from "./finding.ts";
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

/** These come from the project or the machine, and so block many tasks in the same words. */
const SHARED: Cause["kind"][] = ["setup", "inherited", "agent", "machine"];

function blockedRow(tasks: [Standing, ...Standing[]], block: Block, facts: Facts): Finding {
  const [
    {
      task: { id },
      of,
    },
  ] = tasks;
  const { kind } = block.cause;
  const { reason, fix } = explainBlock(id, block);
  const row = { evidence: sentence(reason), dependents: heldUpBy(...tasks) };
  if (kind === "opened" && facts.opened.has(id))
    return planFinding("blocked", of, tasks, { ...row, waiting: "You have it open." });
  const retry = forEach(tasks, ({ task }) => `towline task retry ${task.id}`);
  return planFinding(kind === "budget" ? "budget" : "blocked", of, tasks, {
    ...row,
    fix: (tasks.length === 1 && fix) || retry,
    alternatives: fix?.startsWith("towline task accept") ? [retry] : [],
  });
}

/** A row of `mail` that has a block's fix tells of that block too. */
export function blockedTasks(of: PlanFacts, facts: Facts, mail: readonly Finding[], moment: Moment): Finding[] {
  const special: Finding[] = [];
  const plain = tasksIn(of, "blocked").flatMap((standing) => {
    const { id, block } = standing.task;
    if (!block || isToldElsewhere(standing)) return [];
    const { reason, fix } = explainBlock(id, block);
    if (mail.some((row) => row.actionable && row.subject === id && row.fix === fix)) return [];
    const own = abandoned(standing, moment) ?? unfinishedCall(standing);
    if (own) special.push(own);
    return own ? [] : { standing, block, cause: SHARED.includes(block.cause.kind) ? reason : id };
  });
  const rows = [...groupBy(plain, ({ cause }) => cause).values()].map(([first, ...rest]) =>
    blockedRow([first.standing, ...rest.map(({ standing }) => standing)], first.block, facts),
  );
  return [...rows, ...special];
}
