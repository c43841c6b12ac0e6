import { type CiVerdict, describeVerdict } from "../../core/ci.ts";
import { formatTime } from "../../core/clock-time.ts";
import type { Verification } from "../../core/delivery.ts";
import { oneLine, shortCommit } from "../../core/text.ts";
import type { TaskSummary } from "../../operations/plan/summary.ts";
import type { ResultOf } from "../../operations/table.ts";
import { labelled, nextLine, paint, paintStatus, section, table } from "../layout.ts";
import { diffView } from "./task-output.ts";

const CHECKS: Record<CiVerdict["kind"], string> = {
  passed: "green",
  missing: "no checks",
  pending: "checks pending",
  accepted: "red, and accepted",
  conflict: "conflicts",
  unreadable: "checks unreadable",
  overdue: "checks overdue",
  stopped: "checks cancelled",
  failed: "red",
  inherited: "red, as its base is",
};

export function describePull({ number, url, checks }: NonNullable<TaskSummary["pullRequest"]>): string {
  return `${url ?? `#${number}`}${checks ? ` (${CHECKS[checks]})` : ""}`;
}

const time = (at: number): string => formatTime(at, Date.now());

function verificationRow({ number, head, target, at, voidedBy }: Verification): string[] {
  return [time(at), `#${number} at ${head}, into ${target}`, voidedBy ? paint("red", `void: ${voidedBy}`) : ""];
}

export function deliveryView(shown: ResultOf<"delivery show">): string[] {
  const {
    task,
    status,
    repo,
    branch,
    pullRequest,
    verified,
    earlier,
    reported,
    checks,
    adoptions,
    notes,
    comments,
    reason,
    fix,
  } = shown;
  const listed = reported?.checks && "checks" in reported.checks ? reported.checks : undefined;
  const facts = reported && [
    ["state", `${reported.state}${reported.isDraft && reported.state === "open" ? ", draft" : ""}`],
    ["head", `${reported.head.commit}, on ${reported.head.branch} of ${reported.head.repo ?? "a deleted fork"}`],
    ["base", reported.base],
    ["merged as", reported.mergedCommit],
    ["checks", reported.checks && (checks ? describeVerdict(checks, reported.base) : reported.checks.state)],
    ...(listed?.checks.slice(0, 30).map(({ name, state }) => ["", `${state}: ${oneLine(name, 100)}`]) ?? []),
    ...(listed?.absent.map((name) => ["", `required, and not started: ${oneLine(name, 100)}`]) ?? []),
  ];
  return [
    paint("bold", task),
    ...labelled([
      ["status", `${paintStatus(status)}${reason ? `: ${reason}` : ""}`],
      ["pull request", pullRequest ? (pullRequest.url ?? `#${pullRequest.number}`) : "none yet"],
      ["branch", `${branch}, for ${repo}`],
      ...notes.map(({ url, onBoard }) => ["note", `${url}${onBoard ? ", and its status on the board" : ""}`]),
    ]),
    ...section("Verified by Towline", verified ? table([verificationRow(verified)]) : ["Nothing yet."]),
    ...section("Verified earlier", table(earlier.map(verificationRow))),
    ...(facts ? ["", paint("bold", `Reported by the forge at ${time(reported.at)}`), ...labelled(facts)] : []),
    ...section(
      "Adopted",
      adoptions.map(
        ({ candidate, by, at, reason, state }) =>
          `${shortCommit(candidate)} by ${by} at ${time(at)} (${state}): ${oneLine(reason, 300)}`,
      ),
    ),
    ...section(
      "Review comments",
      comments.flatMap(({ path, line, comments }) =>
        comments.map(
          ({ author, body }) =>
            `${author}${path ? `, on ${path}${line ? `:${line}` : ""}` : ""}: ${oneLine(body, 600)}`,
        ),
      ),
    ),
    ...(fix ? ["", ...nextLine(fix)] : []),
  ];
}

export function candidateView(found: ResultOf<"delivery diff">): string[] {
  const { id, verified, candidate, diff, hash, next } = found;
  if (!hash) return [`The pull request of ${id} is at ${shortCommit(verified)}, and has nothing that the task lacks.`];
  return [
    ...(diff ? diffView(found) : ["The commits differ, and their files do not."]),
    "",
    ...labelled([
      ["verified", verified],
      ["candidate", candidate],
      ["hash", hash],
    ]),
    ...nextLine(next),
  ];
}
