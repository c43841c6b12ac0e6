import { formatCost } from "../../core/budget.ts";
import { describePath } from "../../core/critical-path.ts";
import type { PlanGraph } from "../../core/plan-graph.ts";
import type { PlanStack, StackedPull } from "../../core/plan-stack.ts";
import type { Usage } from "../../core/projection.ts";
import { shortIdOf } from "../../core/task.ts";
import { formatDuration, grouped, listOf, oneLine, plural, shortCommit } from "../../core/text.ts";
import { SPAN_NAMES, type Span } from "../../core/timeline/span.ts";
import type { Lane, Sum, Timeline } from "../../core/timeline/timeline.ts";
import { onMachine } from "../../core/whereabouts.ts";
import type { Pictures } from "../../operations/plan/pictures.ts";
import type { PlanSummary } from "../../operations/plan/summary.ts";
import { headed, section, table } from "../layout.ts";
import { figure } from "./usage.ts";

const MOST_ROWS = 300;

function bounded(lines: string[], command: string): string[] {
  const more = lines.length - MOST_ROWS;
  return more > 0 ? [...lines.slice(0, MOST_ROWS), `… and ${plural(more, "more line")}: ${command} --json`] : lines;
}

function graphLines({ edges, gates, criticalPath }: PlanGraph, command: string): string[] {
  const needs = edges.map(({ task, need, kind, provenance, evidence, parent }) => [
    shortIdOf(task),
    `${kind === "need" ? "needs" : "follows"} ${shortIdOf(need)}${parent ? ", and is built on it" : ""}`,
    provenance ?? "",
    oneLine(evidence, 200),
  ]);
  const held = gates.map(({ task, state, reason, provenance, evidence }) => [
    shortIdOf(task),
    state,
    oneLine(reason, 200),
    provenance ?? "",
    oneLine(evidence, 200),
  ]);
  const path = criticalPath.tasks.map(({ id, time }) => [
    shortIdOf(id),
    time === null ? "not started" : formatDuration(time),
  ]);
  return [
    ...section("Edges", needs.length > 0 ? bounded(table(needs), command) : ["No task comes after another."]),
    ...section("Gates", bounded(table(held), command)),
    ...section("Critical path", [...bounded(table(path), command), describePath(criticalPath)]),
  ];
}

const timeOf = ({ time, unmeasured }: Sum): string => `${unmeasured > 0 ? "≥ " : ""}${formatDuration(time)}`;

function spent(usage: Usage | null | undefined): string[] {
  if (!usage) return ["", ""];
  return [
    figure(usage.tokens.state, usage.tokens.total, grouped),
    figure(usage.cost.state, usage.cost.total, formatCost),
  ];
}

function spanRow({ kind, from, time, open, reason, attempt, machine }: Span, start: number): string[] {
  return [
    `  +${formatDuration(from - start)}`,
    `${SPAN_NAMES[kind]}${attempt ? ` (${oneLine(attempt.agent, 40)})` : ""}${onMachine(machine)}`,
    time === null ? "unknown" : `${formatDuration(time)}${open ? " so far" : ""}`,
    ...spent(attempt?.usage),
    reason ?? "",
  ];
}

function timelineLines({ range, running, totals, lanes, cut }: Timeline, plan: string, command: string): string[] {
  if (!range) return section("Timeline", ["Nothing has happened yet."]);
  const nameOf = ({ id, of }: Lane): string => (of === "plan" || of === "lead" ? `the ${of}` : shortIdOf(id));
  const rows = lanes.flatMap((lane) => [
    [
      nameOf(lane),
      "",
      timeOf(lane),
      ...spent(lane.usage),
      lane.cut ? `${lane.cut} earlier: towline task inspect ${lane.id}` : "",
    ],
    ...lane.spans.map((span) => spanRow(span, range.from)),
  ]);
  const sums = totals.map((each) => [SPAN_NAMES[each.kind], String(each.count), timeOf(each), ...spent(each.usage)]);
  return [
    ...section("Timeline", [
      ...bounded(headed(["", "", "TIME", "TOKENS", "COST"], rows), command),
      ...(cut > 0 ? [`${plural(cut, "shorter task")} left out: towline task list --plan ${plan}`] : []),
    ]),
    ...section("Totals", [
      ...headed(["", "COUNT", "TIME", "TOKENS", "COST"], sums),
      `Something ran for ${formatDuration(running)} of ${formatDuration(range.to - range.from)}.`,
    ]),
  ];
}

function pullLines(pull: StackedPull | null): string[] {
  if (!pull) return [];
  const { number, url, state, target, verdict, checks, cut } = pull;
  const named = checks?.map(({ name, state }) => `${oneLine(name, 80)} ${state}`);
  return [
    `${url ?? `#${number}`}${state ? ` (${state})` : ""}${target ? ` into ${target}` : ""}${verdict ? `: ${verdict.text}` : ""}`,
    ...(named ? named.map((check) => `  ${check}`) : ["  Its checks have not been read."]),
    ...(cut > 0 ? [`  … and ${cut} more on the forge`] : []),
  ];
}

function stackLines(
  { project, base, commit, tasks, pullRequest }: PlanStack,
  plan: PlanSummary,
  command: string,
): string[] {
  const summaries = new Map(plan.tasks.map((task) => [task.id, task]));
  const rows = table(
    tasks.map(({ id, branch, builtOn, size }, index) => [
      `${index + 1}.`,
      branch,
      [summaries.get(id)?.status, summaries.get(id)?.verdict].filter(Boolean).join(", "),
      `on ${listOf(builtOn.map(shortIdOf)) || base}`,
      size ? `${plural(size.files, "file")}${size.lines ? `, +${size.lines.added} -${size.lines.removed}` : ""}` : "",
    ]),
  );
  const lines = tasks.flatMap((task, index) => [
    rows[index] ?? "",
    ...pullLines(task.pullRequest).map((line) => `    ${line}`),
  ]);
  return section(`Stack on ${base} of ${project} at ${shortCommit(commit)}, in landing order`, [
    ...bounded(lines, command),
    ...pullLines(pullRequest),
  ]);
}

export function pictureLines(plan: PlanSummary & Pictures): string[] {
  const { id, graph, timeline, stack = [] } = plan;
  const command = `towline plan show ${id}`;
  return [
    ...(graph ? graphLines(graph, `${command} --graph`) : []),
    ...(timeline ? timelineLines(timeline, id, `${command} --timeline`) : []),
    ...stack.flatMap((each) => stackLines(each, plan, `${command} --stack`)),
  ];
}
