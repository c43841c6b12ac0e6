import type { Briefing, NextAction } from "../../core/briefing.ts";
import { formatTime } from "../../core/clock-time.ts";
import type { Contract } from "../../core/definition.ts";
import { formatDuration, oneLine, shortCommit } from "../../core/text.ts";
import type { ResultOf } from "../../operations/table.ts";
import { labelled, nextLine, paint, paintStatus, section, table } from "../layout.ts";

function contractLines({ goal, scope, acceptance, checks, smoke }: Contract): string[] {
  return [
    ...section("Goal", [goal || paint("dim", "None is given beyond the title.")]),
    ...section("Scope", scope),
    ...section("Acceptance", acceptance),
    ...section("Checks", checks),
    ...section("Smoke", smoke ? [smoke] : []),
  ];
}

export function recordView({ ref, record }: ResultOf<"task inspect">): string[] {
  const settings = Object.entries(record.settings).flatMap(([key, value]) =>
    value === null ? [] : [[key, typeof value === "string" ? value : JSON.stringify(value)]],
  );
  return [
    `${paint("bold", ref.task)}: ${record.contract.title}`,
    ...labelled([
      ["revision", ref.revision],
      ["digest", ref.digest],
      ["tags", record.tags.join(", ")],
      ["overrides", record.overrides.join(", ")],
    ]),
    ...contractLines(record.contract),
    ...section("Settings", table(settings)),
  ];
}

function describeRetries({ used, most, enabled, state, nextAt }: Briefing["retries"]["automatic"]): string {
  const waiting = `, and one is waiting${nextAt ? ` for ${formatTime(nextAt, Date.now())}` : ""}`;
  const now = { waiting, running: ", and one is running", none: "" }[state];
  return `${used} of ${most} used${now}${enabled ? "" : " (disabled)"}`;
}

function describeNext({ action, command }: NextAction): string | null {
  if (action === "none") return "nothing is left to do.";
  return action === "wait" ? `wait.${command ? ` To look: ${command}` : ""}` : command;
}

export function briefingView({ id, contract, state, needs, mail, questions, retries, next, cuts }: Briefing): string[] {
  const why = state.reason ?? state.activity;
  return [
    `${paint("bold", id)}: ${oneLine(contract.title, 256)}`,
    ...labelled([
      [
        "status",
        `${paintStatus(state.status)} for ${formatDuration(Date.now() - state.since)}${why ? `: ${why}` : ""}`,
      ],
      ["branch", `${state.branch}${state.head ? ` at ${shortCommit(state.head)}` : ""}`],
      ["agent", state.agent],
      ["attempts", String(state.attempts)],
      ["repairs", `${retries.repairs.used} of ${retries.repairs.most} used`],
      ["retries", describeRetries(retries.automatic)],
      ["last failure", oneLine(retries.automatic.lastFailure ?? "", 512)],
    ]),
    ...contractLines(contract),
    ...section("Needs", table(needs.map(({ task, status }) => [task, paintStatus(status)]))),
    ...section("Questions", table(questions.map(({ id, text }) => [String(id), oneLine(text, 512)]))),
    ...section("Mail", table(mail.map(({ id, state, text }) => [id, state, oneLine(text, 512)]))),
    ...section(
      "Not shown whole",
      table(cuts.map(({ field, omitted, rest }) => [omitted > 0 ? `${field} (${omitted} more)` : field, rest])),
    ),
    "",
    ...nextLine(describeNext(next)),
  ];
}
