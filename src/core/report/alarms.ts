import type { Instant } from "../task.ts";
import type { Thresholds } from "../thresholds.ts";
import type { PlanFacts } from "./facts.ts";
import type { Finding, FindingKind } from "./finding.ts";
import type { Moment } from "./moment.ts";

/** A finding that `notify` has been told of, for as long as it lasts. */
export interface Alarm {
  id: number;
  plan: string;
  subject: string;
  kind: FindingKind;
  count: number;
  lastAt: Instant;
}

interface Rule {
  /** When the first alarm is due. */
  firstAt: Instant;
  repeats: boolean;
}

/** The other findings are of a blocked task, a question or a plan at rest, which `notify` hears of as they happen. */
function ruleFor({ kind, actionable, since, dependents }: Finding, { idle, alarm }: Thresholds): Rule | undefined {
  const holdsUp = dependents.length > 0;
  switch (kind) {
    case "idle":
    case "looping":
      return { firstAt: 0, repeats: true };
    case "parked":
      return { firstAt: (since ?? 0) + idle, repeats: holdsUp };
    case "parked-in-vain":
      return { firstAt: 0, repeats: holdsUp };
    // These two were told as blocked, which was their first alarm.
    case "parked-for-you":
      return { firstAt: holdsUp ? (since ?? 0) + alarm : Infinity, repeats: holdsUp };
    case "unfinished-call":
      return { firstAt: (since ?? 0) + alarm, repeats: true };
    case "machine-away":
    case "no-session":
    case "mail-overdue":
    case "mail-failed":
      return actionable ? { firstAt: 0, repeats: false } : undefined;
    default:
      return undefined;
  }
}

/** For one plan: the findings to sound an alarm for now, each with its earlier one, and the alarms that are over. */
export function dueAlarms(
  findings: readonly Finding[],
  standing: readonly Alarm[],
  { plan, tasks, thresholds }: Pick<PlanFacts, "plan" | "tasks" | "thresholds">,
  moment: Moment,
): { sound: { finding: Finding; before: Alarm | undefined }[]; clear: Alarm[] } {
  const isOf = (alarm: Alarm, { kind, subject }: Finding): boolean => alarm.kind === kind && alarm.subject === subject;
  const sound = findings.flatMap((finding) => {
    const rule = ruleFor(finding, thresholds);
    const before = standing.find((alarm) => isOf(alarm, finding));
    // Whoever has stopped the plan, or interrupted the task, knows that it waits. A block has been told already.
    const { status, block } = tasks.get(finding.subject)?.task ?? {};
    const isExpected =
      (block && finding.section === "mail") ||
      block?.cause.kind === "interrupted" ||
      (plan.stop?.kind === "user" && (status === "waiting" || status === "blocked"));
    if (!rule || isExpected || (before && !rule.repeats)) return [];
    return moment.hasPassed(before ? before.lastAt + thresholds.alarm : rule.firstAt) ? { finding, before } : [];
  });
  return { sound, clear: standing.filter((alarm) => !findings.some((finding) => isOf(alarm, finding))) };
}
