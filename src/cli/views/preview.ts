import { shortIdOf } from "../../core/task.ts";
import { listOf, oneLine, plural } from "../../core/text.ts";
import type { PlanPreview, TaskPreview } from "../../operations/submit/preview.ts";
import { paint, section, table } from "../layout.ts";

const MOST_ROWS = 200;

export function describeParent({ parents, base, awaitsBase }: TaskPreview): string {
  if (awaitsBase) return `${base}, once its needs are merged into it`;
  return parents.length > 1 ? `a join of ${listOf(parents.map(shortIdOf), 20)}` : parents.map(shortIdOf).join() || base;
}

export function resourceRows({ resource = [], checkResources = [] }: TaskPreview): string[][] {
  return [
    ["resource", resource.join(", ")],
    ...checkResources.map(({ command, resources }) => [
      "resource",
      `${resources.join(", ")}, for ${oneLine(command, 200)}`,
    ]),
  ];
}

export function uncheckedRow({ checks, smoke }: TaskPreview): string[] {
  return ["checks", checks.length === 0 && !smoke ? "none, so it will be delivered as unchecked" : ""];
}

export function withPullRequests(pullRequests: PlanPreview["pullRequests"]): string {
  if (!pullRequests) return "";
  return `, with ${pullRequests === "each" ? "a pull request for each" : "one pull request for all"}`;
}

function describeChoice({ kind, by }: NonNullable<TaskPreview["choice"]>): string {
  if (kind === "synthesis") return `${by} combines those that pass`;
  return by
    ? `${by} picks among those that pass`
    : "the first in this list that passes is taken, for want of a `reviewer`";
}

function taskLines(task: TaskPreview, severalProjects: boolean, pullRequests: PlanPreview["pullRequests"]): string[] {
  const rows = [
    ["project", severalProjects ? task.project : ""],
    ...(task.issue === null && task.needs.every(({ provenance }) => provenance === "declared")
      ? [["needs", task.needs.map((need) => shortIdOf(need.task)).join(", ")]]
      : task.needs.map(({ task, provenance, evidence }) => [
          "needs",
          `${shortIdOf(task)} (${provenance}: ${evidence})`,
        ])),
    ...task.gates.map(({ reason, provenance, evidence }) => ["gate", `${reason} (${provenance}: ${evidence})`]),
    ...task.satisfied.map(({ reason }) => ["satisfied", reason]),
    [
      "after",
      task.order.length > 0 ? `${task.order.map(shortIdOf).join(", ")} (ordering added by the chain, not a need)` : "",
    ],
    ["parent", describeParent(task)],
    ["branch", pullRequests === "each" ? task.branch : ""],
    task.choice
      ? ["replicas", `${task.replicas.join(", ")}; then ${describeChoice(task.choice)}`]
      : ["agent", task.agent],
    // Who reviews may depend on whose work is picked.
    ["reviewer", task.choice?.kind === "pick" ? "" : (task.reviewer ?? "")],
    ["setup", task.setup ?? ""],
    ...task.checks.map((check) => ["check", check]),
    ["smoke", task.smoke ?? ""],
    ...resourceRows(task),
    ...(task.resets ?? []).map(({ resource, command }) => ["reset", `${resource}: ${command}`]),
    uncheckedRow(task),
  ];
  const lines = table(
    rows.flatMap(([label, value]) => (value ? [[`  ${paint("dim", label ?? "")}`, oneLine(value, 300)]] : [])),
  );
  return [`${paint("bold", shortIdOf(task.id))}: ${task.title}`, ...lines, ""];
}

export function previewView(plan: PlanPreview): string[] {
  const { id, tasks, maxParallel, finalChecks, pullRequests } = plan;
  const severalProjects = new Set(tasks.map(({ project }) => project)).size > 1;
  const blocks = tasks.slice(0, MOST_ROWS).flatMap((task) => taskLines(task, severalProjects, pullRequests));
  return [
    ...blocks,
    ...(tasks.length > MOST_ROWS ? [`… and ${tasks.length - MOST_ROWS} more, which --json lists.`, ""] : []),
    ...finalChecks.map((check) => `Final check: ${oneLine(check, 300)}`),
    ...leftLines(plan),
    `${id} has ${plural(tasks.length, "task")}, and would run up to ${maxParallel} at once${withPullRequests(pullRequests)}. Nothing was changed.`,
  ];
}

function leftLines({ tasks, ignored, questions, offeredChecks }: PlanPreview): string[] {
  if (ignored.every(({ kind }) => !kind) && tasks.every(({ issue }) => issue === null))
    return ignored.length > 0
      ? [
          `Skipped, being ticked: ${listOf(
            ignored.map((task) => shortIdOf(task.id)),
            20,
          )}.`,
        ]
      : [];
  const asked = questions.flatMap(({ text, evidence, choices, tasks: held }) => [
    text,
    ...evidence.map((line) => `  > ${line}`),
    `  Choices: ${choices.join(" | ")}`,
    `  It holds ${listOf(held.map(shortIdOf), 20) || "no task"}.`,
  ]);
  const offers = offeredChecks.filter(({ approved }) => !approved);
  const sections = [
    ...section(
      "Ignored",
      table(
        ignored
          .slice(0, MOST_ROWS)
          .map(({ id, kind, reason, title }) => [
            oneLine(id, 60),
            reason,
            kind === "not-an-issue" ? "" : oneLine(title, 100),
          ]),
      ),
    ),
    ...section("Questions, to answer once the plan is stored", asked),
    ...section(
      "Commands in the issues, which run as checks only with --approve ID",
      offers.map(({ id, command, tasks }) => `${id}  ${oneLine(command, 500)}  (${listOf(tasks.map(shortIdOf))})`),
    ),
  ];
  return sections.length > 0 ? [...sections.slice(1), ""] : [];
}
