import { formatTime } from "../../core/clock-time.ts";
import { oneLine, plural } from "../../core/text.ts";
import type { ResultOf } from "../../operations/table.ts";
import { headed, indented, labelled, paint } from "../layout.ts";

const time = (instant: number | null): string | null => (instant === null ? null : formatTime(instant, Date.now()));

function rest(shown: number, total: number): string[] {
  return total > shown ? [`These are the newest ${shown} of ${total}. For more, use --limit or --task.`] : [];
}

export function messageListView({ messages, total }: ResultOf<"message list">): string[] {
  if (total === 0) return ["No message matches."];
  const rows = messages.map(({ id, task, state, mode, createdAt, text }) => [
    id,
    task,
    state,
    mode,
    time(createdAt) ?? "",
    oneLine(text, 50),
  ]);
  return [...headed(["MESSAGE", "TASK", "STATE", "MODE", "SENT", "TEXT"], rows), ...rest(messages.length, total)];
}

export function messageView(message: ResultOf<"message show">): string[] {
  const { id, task, state, mode, via, note, text } = message;
  const way = state === "delivered" ? `, ${via === "steer" ? "into a running turn" : "in a packet"}` : "";
  const rows = [
    ["state", state + way],
    ["from", message.sender],
    ["mode", mode],
    ["sent", time(message.createdAt)],
    ["delivered", time(message.deliveredAt)],
    ["expires", time(message.expiresAt)],
    ["failed", message.failures > 0 && `${plural(message.failures, "time")}: ${message.failure}`],
    ["note", note],
  ];
  return [`${paint("bold", id)}, to ${task}`, ...labelled(rows), "", indented(text)];
}

export function questionListView({ questions, total }: ResultOf<"question list">): string[] {
  if (total === 0) return ["There is no question."];
  const rows = questions.map(({ id, task, state, askedAt, text, choices }) => [
    String(id),
    task,
    state,
    time(askedAt) ?? "",
    oneLine(text, 70) + (choices.length > 0 ? ` [${oneLine(choices.join(" | "), 40)}]` : ""),
  ]);
  return [...headed(["QUESTION", "TASK", "STATE", "ASKED", "TEXT"], rows), ...rest(questions.length, total)];
}

export function questionView({
  id,
  task,
  kind,
  state,
  askedBy,
  askedAt,
  text,
  answer,
  answers,
}: ResultOf<"question show">): string[] {
  const own = kind === "question" && askedBy !== "towline" ? [`towline answer ${id} "<your own words>"`] : [];
  const ending =
    state === "open"
      ? ["To answer:", ...[...answers, ...own].map((line) => `  ${line}`)]
      : [answer === null ? "It was withdrawn." : `Answered: ${answer}`];
  return [
    `${paint("bold", `Question ${id}`)} about ${task}, from ${askedBy === "towline" ? "the issues" : `the ${askedBy}`} at ${time(askedAt)}`,
    "",
    indented(text),
    "",
    ...ending,
  ];
}
