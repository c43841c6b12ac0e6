import { shortIdOf } from "../../core/task.ts";
import { listOf, oneLine, plural, shortCommit } from "../../core/text.ts";
import type { ResultOf } from "../../operations/table.ts";
import { nextLine, paint, table } from "../layout.ts";

export function landView({
  plan,
  status,
  dryRun,
  squash,
  onForge,
  bases,
  left,
  warnings,
  next,
}: ResultOf<"land">): string[] {
  const blocks = bases.flatMap(({ name, project, from, to, tasks }) => {
    const where = `${name}${bases.length > 1 ? ` of ${project}` : ""}`;
    const what = `${plural(tasks.length, "task")}${squash ? ", squashed," : ""}`;
    return [
      to
        ? `${paint("green", `Landed ${what} in ${where}:`)} ${shortCommit(from)} → ${shortCommit(to)}`
        : `It would ${onForge ? "merge" : "check and land"} ${what} in ${where}, which is at ${shortCommit(from)}:`,
      ...table(
        tasks.map(({ id, title, head, commit, pullRequest }) => [
          `  ${shortIdOf(id)}`,
          shortCommit(commit ?? head),
          pullRequest ? `#${pullRequest}` : "",
          oneLine(title, 80),
        ]),
      ),
    ];
  });
  return [
    ...(blocks.length > 0 ? blocks : [`${left.length > 0 ? "What is delivered" : "It"} has landed already.`]),
    ...warnings.map((warning) => `${paint("yellow", "Warning:")} ${warning}`),
    ...(left.length > 0
      ? [
          `Not landed: ${listOf(
            left.map(({ id, status }) => `${shortIdOf(id)} (${status})`),
            10,
          )}.`,
        ]
      : []),
    ...(dryRun
      ? ["Nothing was changed."]
      : status === "completed"
        ? [`${plan} is completed.${onForge ? " Your own checkout has not moved." : " Nothing was pushed."}`]
        : []),
    ...nextLine(next),
  ];
}
