import { shortIdOf } from "../../core/task.ts";
import { oneLine, plural } from "../../core/text.ts";
import type { Asking } from "../../operations/draft/put-question.ts";
import type { DraftReview } from "../../operations/draft/review.ts";
import { indented, labelled, paint } from "../layout.ts";
import { describeParent, resourceRows, uncheckedRow, withPullRequests } from "./preview.ts";

const LONGEST_PROSE = 600;

/** The user approves what is shown here, so no command is cut. */
function commandRows(label: string, commands: readonly (string | null)[]): string[][] {
  return commands.flatMap((command) => command?.split("\n").map((line, index) => [index ? "" : label, line]) ?? []);
}

function taskLines(task: DraftReview["tasks"][number]): string[] {
  const { id, title, goal = "", scope = [], acceptance = [], needs, gates, order, checks, smoke } = task;
  const rows = [
    ["goal", oneLine(goal, LONGEST_PROSE)],
    ...needs.map((need) => ["needs", `${shortIdOf(need.task)} (${need.provenance}: ${need.evidence})`]),
    ...gates.map(({ reason }) => ["gate", reason]),
    ["after", order.map(shortIdOf).join(", ")],
    ["parent", describeParent(task)],
    ["scope", oneLine(scope.join(", "), LONGEST_PROSE)],
    ...acceptance.map((criterion) => ["accept", oneLine(criterion, LONGEST_PROSE)]),
    ["agent", task.reviewer ? `${task.agent}, reviewed by ${task.reviewer}` : task.agent],
    ...commandRows("setup", [task.setup]),
    ...commandRows("check", checks),
    ...commandRows("smoke", [smoke]),
    ...resourceRows(task),
    ...commandRows(
      "reset",
      (task.resets ?? []).map(({ resource, command }) => `${resource}: ${command}`),
    ),
    uncheckedRow(task),
  ];
  return [`${paint("bold", shortIdOf(id))}: ${title}`, ...labelled(rows), ""];
}

export function reviewView({
  id,
  title,
  brief,
  layout,
  tasks,
  finalChecks,
  pullRequests,
  file,
}: DraftReview): string[] {
  return [
    `${paint("bold", title)} (${id}: ${plural(tasks.length, "task")}${withPullRequests(pullRequests)})`,
    ...(brief ? [oneLine(brief, LONGEST_PROSE)] : []),
    ...(layout ? [`Layout: ${layout.name}. ${oneLine(layout.reasons, LONGEST_PROSE)}`] : []),
    "",
    ...tasks.flatMap(taskLines),
    ...finalChecks.map((check) => `Final check: ${check}`),
    `The draft is saved in ${file}`,
    "",
  ];
}

export function keptView({ id, file, approve, change }: DraftReview): string[] {
  return [
    `${paint("yellow", `${id} is a draft,`)} and nothing runs until it is approved.`,
    `To start it:  ${approve}`,
    `To change it: ${change} 'your words'`,
    `Or edit ${file} first.`,
  ];
}

export function askingView({ question: { id, text, answers }, next }: Asking): string[] {
  return [
    `${paint("yellow", "The lead asks:")} ${text}`,
    "",
    "To answer:",
    ...[...answers, `towline answer ${id} 'your words'`].map((line) => indented(line)),
    `Then: ${next}`,
  ];
}
