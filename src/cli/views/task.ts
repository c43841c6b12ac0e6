import { isClosed, shortIdOf } from "../../core/task.ts";
import { formatDuration, listOf, oneLine, plural, shortCommit } from "../../core/text.ts";
import { describePath, joinedName, onMachine } from "../../core/whereabouts.ts";
import type { ResultOf } from "../../operations/table.ts";
import { labelled, nextLine, paint, paintStatus, section, table } from "../layout.ts";
import { describePull } from "./delivery.ts";
import { evidenceLines } from "./evidence.ts";
import { historyLines } from "./history.ts";
import { describeUsage } from "./usage.ts";

type Shown = ResultOf<"task show">;

function facts(task: Shown): string[] {
  const { head, parent, changes, parents, choice } = task;
  const builtOn = parents.length > 0 ? parents.map(shortIdOf).join(" + ") : task.base;
  const rows = [
    [
      "status",
      `${paintStatus(task.status)}${(task.reason ?? task.activity) ? `: ${task.reason ?? task.activity}` : ""}`,
    ],
    ["replica of", task.replicaOf],
    ["project", task.project],
    ["issue", task.issueUrl],
    ["branch", !task.replicaOf && task.branch],
    ["pull request", task.pullRequest && describePull(task.pullRequest)],
    ["head", head && `${shortCommit(head)}, ${plural(changes?.total ?? 0, "file")} changed`],
    ["parent", parent ? `${shortCommit(parent)} (${builtOn})` : builtOn],
    ["needs", task.needs.map((need) => `${shortIdOf(need.task)} (${need.status})`).join(", ")],
    ["after", task.order.length > 0 && `${task.order.map(shortIdOf).join(", ")} (ordering, not a need)`],
    ...task.gates.map(({ state, reason }) => ["gate", state === "open" ? reason : `${reason} (${state})`]),
    ["landed", task.landed && `in ${task.base} at ${shortCommit(task.landed)}`],
    ["conflict", task.conflict && listOf(task.conflict.files)],
    ...(isClosed(task.status)
      ? []
      : task.collisions.map(({ task: other, files }) => ["collided", `with ${shortIdOf(other)} in ${listOf(files)}`])),
    ["agent", task.agent],
    ["machine", joinedName(task.machine)],
    [
      "picked",
      choice?.kind === "pick" &&
        `${shortIdOf(choice.replica)}${choice.by ? `, by ${choice.by}` : ""}. ${choice.reason}`,
    ],
    ["reviewer", task.reviewer],
    ["used", task.usage.attempts > 0 && describeUsage(task.usage)],
    ["worktree", task.joinedWorktree ? describePath(task.joinedWorktree) : task.worktree],
    ["port", task.port && String(task.port)],
    ...task.saves.map(({ ref }) => ["saved", ref]),
    ...task.warnings.map((warning) => ["warning", warning]),
  ];
  return labelled(rows);
}

export function taskView(task: Shown): string[] {
  const { contract, failure } = task;
  const attempts = task.attempts.map(({ number, kind, agent, machine, outcome, startedAt, endedAt, summary }) => [
    String(number),
    kind,
    agent + onMachine(machine),
    outcome ?? "running",
    formatDuration((endedAt ?? Date.now()) - startedAt),
    oneLine(summary ?? "", 100),
  ]);
  const replicas = task.replicas.map(({ id, agent, machine, state, head, usage, reason, activity }) => [
    shortIdOf(id),
    agent + onMachine(machine),
    state,
    head ? shortCommit(head) : "",
    usage.tokens.total ? describeUsage(usage) : "",
    oneLine(reason ?? activity ?? "", 200),
  ]);
  const next = task.fix ?? (task.head ? `towline task diff ${task.id}` : null);
  return [
    `${paint("bold", task.id)}: ${task.title}`,
    ...facts(task),
    ...section("Goal", contract.goal && contract.goal !== task.title ? [contract.goal] : []),
    ...section("Scope", contract.scope),
    ...section("Acceptance", task.evidence ? [] : contract.acceptance),
    ...section("Replicas", table(replicas)),
    ...section("Attempts", table(attempts)),
    ...historyLines(task.history),
    ...evidenceLines(task),
    ...section(
      "What failed",
      failure && failure.kind !== "guard" && failure.kind !== "review"
        ? [
            `$ ${failure.command}`,
            failure.excerpt,
            failure.log ? paint("dim", `The whole log is ${failure.log}`) : "",
          ].filter(Boolean)
        : [],
    ),
    ...(next ? ["", ...nextLine(next)] : []),
  ];
}
