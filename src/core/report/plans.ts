import { explainOutcome } from "../combination.ts";
import { explainPlan } from "../explain.ts";
import { oneLine } from "../text.ts";
import { WATCH_LATE } from "../watch.ts";
import type { Facts, PlanFacts } from "./facts.ts";
import { hasUnfinishedTask, tasksIn } from "./facts.ts";
import type { Finding } from "./finding.ts";
import { namesOf, planFinding, sentence } from "./finding.ts";
import type { Moment } from "./moment.ts";

const ON_PURPOSE = "That was your choice. Start it when you want it to go on.";

function stoppedPlan(of: PlanFacts): Finding[] {
  const { stop } = of.plan;
  const { reason, fix } = explainPlan(of.plan, true);
  if (!stop || !reason || !fix) return [];
  const waiting = stop.kind === "user" || stop.kind === "until" ? ON_PURPOSE : null;
  return [
    planFinding(stop.kind === "budget" ? "budget" : "plan-stopped", of, [], {
      evidence: sentence(reason),
      fix,
      waiting,
    }),
  ];
}

/** A watch is late when the controller was started by another plan, and holds no token for this one. */
function isUnwatched({ watches }: PlanFacts, { controllerRunning }: Facts, moment: Moment): boolean {
  return watches.some(({ dueAt }) => dueAt !== null && (!controllerRunning || moment.hasPassed(dueAt + WATCH_LATE)));
}

/** `told` are the tasks whose own rows have this cause and its fix. */
export function unwatchedPlan(of: PlanFacts, facts: Facts, told: readonly string[], moment: Moment): Finding[] {
  const { plan } = of;
  const live = tasksIn(of, "working", "verifying")
    .map(({ task }) => task.id)
    .filter((id) => !told.includes(id));
  const isDown = plan.moving && !facts.controllerRunning;
  const start = `towline plan start ${plan.id}`;
  const finding = (evidence: string, fix: string): Finding[] => [planFinding("unwatched", of, [], { evidence, fix })];
  if (live.length === 0 && (plan.stop || told.length > 0) && !facts.hungController) return [];
  if (isDown && facts.hungController)
    return finding(
      "The controller does not answer, so the state of the work is unknown. It is safe to kill it.",
      `${facts.hungController}; towline controller start`,
    );
  if (isDown)
    return finding(
      `The controller is not running${live.length > 0 ? `, so the state of ${namesOf(live)} is unknown` : ""}.`,
      "towline controller start",
    );
  if (plan.lacks === "environment") return finding("The controller no longer holds the plan's environment.", start);
  return isUnwatched(of, facts, moment) ? finding("Its pull requests and gates are not being watched.", start) : [];
}

/** Publishing and watching stop for one reason, so a plan has one row for both. */
function pausedForge(of: PlanFacts, moment: Moment): Finding[] {
  const publishing = tasksIn(of, "verifying", "delivered").filter(({ delivery }) => delivery?.pause);
  const pauses = [
    ...publishing.map(({ delivery }) => delivery?.pause),
    ...of.watches.map(({ pause }) => pause),
  ].flatMap((pause) => pause ?? []);
  const pause = pauses.find(({ until }) => until === null) ?? pauses[0];
  if (!pause) return [];
  const way =
    pause.until === null
      ? { fix: `towline plan start ${of.plan.id}` }
      : { waiting: `It is tried again at ${moment.format(pause.until)}, and local work goes on.` };
  const evidence = `${publishing.length > 0 ? "Publishing" : "Watching the forge"} is paused: ${sentence(oneLine(pause.message, 300))}`;
  return [planFinding("forge-paused", of, publishing, { since: pause.since, evidence, meaning: "", ...way })];
}

/** A clash is told on its task. */
function failedCombinations(of: PlanFacts): Finding[] {
  if (hasUnfinishedTask(of)) return [];
  return of.bases.flatMap(({ combination, name }) => {
    const outcome = combination?.outcome;
    if (outcome?.kind !== "failed" && outcome?.kind !== "error") return [];
    const { reason, fix } = explainOutcome(outcome, name, `towline plan start ${of.plan.id}`);
    return planFinding("combination", of, [], { evidence: sentence(reason), fix });
  });
}

export function planTroubles(of: PlanFacts, moment: Moment): Finding[] {
  return [...stoppedPlan(of), ...pausedForge(of, moment), ...failedCombinations(of)];
}
