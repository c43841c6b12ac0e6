import { shortIdOf } from "../../core/task.ts";
import { formatSize, oneLine } from "../../core/text.ts";
import { onMachine } from "../../core/whereabouts.ts";
import type { ResultOf } from "../../operations/table.ts";
import { type Colour, headed, nextLine, paint } from "../layout.ts";

const DIFF_COLOURS: [RegExp, Colour][] = [
  [/^(diff |index |--- |\+\+\+ )/, "bold"],
  [/^@@/, "cyan"],
  [/^\+/, "green"],
  [/^-/, "red"],
];

export function diffView({ id, diff, rest }: Pick<ResultOf<"task diff">, "id" | "diff" | "rest">): string[] {
  if (diff === "") return [`${id} changed nothing.`];
  const lines = diff
    .replace(/\n$/, "")
    .split("\n")
    .map((line) => {
      const colour = DIFF_COLOURS.find(([pattern]) => pattern.test(line))?.[1];
      return colour ? paint(colour, line) : line;
    });
  return rest ? [...lines, `[Cut. For all of it: ${rest}]`] : lines;
}

export function taskDiffView(shown: ResultOf<"task diff">): string[] {
  return [...(shown.note ? [paint("dim", shown.note)] : []), ...diffView(shown)];
}

function logListLines({ id, logs }: ResultOf<"task logs">): string[] {
  const rows = logs.map((log) => [
    log.id,
    `${log.task === id ? "" : `${shortIdOf(log.task)}, `}${log.attempt}`,
    log.kind + onMachine(log.machine),
    formatSize(log.size),
    log.result ?? (log.open ? "running" : ""),
    oneLine(log.command ?? "", 60),
  ]);
  return headed(["LOG", "ATTEMPT", "KIND", "SIZE", "RESULT", "COMMAND"], rows);
}

export function logsView(shown: ResultOf<"task logs">): string[] {
  const { id, logs, packets, chunk } = shown;
  const [first] = logs;
  if (chunk && first) {
    const next = `towline task logs ${id} --log ${first.id} --offset ${chunk.nextOffset}`;
    return [chunk.text.replace(/\n$/, ""), ...nextLine(chunk.more || first.open ? next : null)];
  }
  if (first?.text === null) return logListLines(shown);
  if (packets.length > 0) return packets.map(({ text }) => text);
  if (logs.length === 0) return [`${id} has no logs yet.`];
  return logs.flatMap(({ task, attempt, machine, kind, command, result, path, text, cut }, index) => [
    ...(index > 0 ? [""] : []),
    paint(
      "bold",
      `── ${task === id ? "" : `${shortIdOf(task)}, `}attempt ${attempt}, ${kind}${onMachine(machine)}${command ? `: ${oneLine(command, 100)}` : ""}${result ? ` (${result})` : ""}`,
    ),
    ...(cut ? [paint("dim", `[Earlier lines are cut. See ${path}]`)] : []),
    text || paint("dim", "(no output)"),
  ]);
}
