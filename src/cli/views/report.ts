import { formatTime } from "../../core/clock-time.ts";
import { describeCounts } from "../../core/explain.ts";
import { groupBy } from "../../core/groups.ts";
import { namesOf, SECTIONS } from "../../core/report/finding.ts";
import { isSeat } from "../../core/seat.ts";
import { type Instant, shortIdOf } from "../../core/task.ts";
import { formatDuration, listOf, plural } from "../../core/text.ts";
import type { Report } from "../../operations/report/result.ts";
import { paint } from "../layout.ts";

type Row = Report["findings"][number];

function formatAge(milliseconds: number): string {
  const minutes = Math.floor(milliseconds / 60_000);
  if (minutes < 1) return formatDuration(Math.max(0, milliseconds));
  if (minutes < 60) return `${minutes}m`;
  return minutes < 2880 ? formatDuration(milliseconds) : `${Math.floor(minutes / 1440)}d`;
}

function rowLines(row: Row, now: Instant): string[] {
  const { subject, tasks, since, agent, machine, actionable, evidence, fix, alternatives, waiting } = row;
  const name =
    row.counts.tasks > 5
      ? `${tasks.slice(0, 5).map(shortIdOf).join(", ")} and ${row.counts.tasks - 5} more`
      : namesOf(tasks) || subject;
  const facts = [
    since === null ? "age unknown" : formatAge(now - since),
    ...(agent ? [machine ? `${agent} on ${machine}` : agent] : []),
  ];
  const ways = [
    ...(row.decision ? [row.decision] : []),
    ...(waiting ? [paint("dim", `Wait: ${waiting}`)] : []),
    ...(fix ? [`${paint("bold", actionable ? "Fix:" : "Or:")} ${fix}`] : []),
    ...alternatives.map((other) => `Or: ${other}`),
  ];
  return [
    `${actionable ? paint("red", "!") : " "} ${paint("bold", name)} ${paint("dim", `(${facts.join(", ")})`)}`,
    ...[evidence, ...ways].map((line) => `    ${line}`),
  ];
}

function sectionLines({ at, omitted }: Report, plan: string | null, rows: readonly Row[]): string[] {
  return [...groupBy(rows, ({ section }) => section)].flatMap(([section, some]) => {
    const cut = omitted.find((each) => each.plan === plan && each.section === section);
    const rest = cut
      ? [
          `  … and ${cut.count} more${cut.actionable > 0 ? `, ${cut.actionable} actionable` : ""}: towline report --full${plan ? ` --plan ${plan}` : ""}`,
        ]
      : [];
    const title = plan === null && section === "stranded" ? "Accounts" : SECTIONS[section];
    return [paint("cyan", title), ...some.flatMap((row) => rowLines(row, at)), ...rest].map((line) => `  ${line}`);
  });
}

function groupLines(report: Report): string[] {
  const rows = groupBy(report.findings, ({ plan }) => plan);
  const plans = [...groupBy(report.plans, ({ project }) => project).values()]
    .flat()
    .filter(({ id }) => !report.since || rows.has(id));
  const ofHome = rows.get(null);
  return [
    ...plans.flatMap(({ id, project, status, counts }) => [
      `${paint("bold", `${project} / ${id}`)}${status === "active" ? "" : ` (${status})`}${isSeat(id) ? "" : `: ${describeCounts(counts)}`}`,
      ...sectionLines(report, id, rows.get(id) ?? []),
      "",
    ]),
    ...(ofHome ? [paint("bold", "This home"), ...sectionLines(report, null, ofHome), ""] : []),
  ];
}

export function reportView(report: Report): string[] {
  const { fingerprint, since, total, actionable, plans, at } = report;
  if (since && since.changed.length + since.vanished.length === 0) return [];
  const tally =
    actionable > 0
      ? `${actionable} of ${plural(total, "finding")} ${actionable === 1 ? "is" : "are"} actionable.`
      : plans.length > 0
        ? "Nothing is actionable."
        : "No plan is under way.";
  const changes = since
    ? [
        ...(since.vanished.length > 0
          ? [`Cleared: ${since.vanished.map((section) => SECTIONS[section]).join(", ")}.`]
          : []),
        ...(since.unchanged.length > 0 ? [`Unchanged: ${plural(since.unchanged.length, "section")}.`] : []),
      ]
    : [];
  return [
    ...(since ? [""] : []),
    ...groupLines(report),
    ...changes,
    ...(report.seats.length > 0 && !since
      ? [`You hold ${listOf(report.seats)}. For other work, give --project or --plan.`]
      : []),
    `${tally} ${paint("dim", `At ${formatTime(at, at)}, fingerprint ${fingerprint}`)}`,
  ];
}
