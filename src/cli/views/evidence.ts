import { describeFinding, type Evidence, type JobResult } from "../../core/evidence.ts";
import { formatDuration, oneLine, plural, shortCommit } from "../../core/text.ts";
import type { ResultOf } from "../../operations/table.ts";
import { paint, section, table } from "../layout.ts";

function jobRow({ kind, command, problem, duration, tests, flaky, reused, onParent }: JobResult): string[] {
  const notes = [
    tests !== undefined &&
      `${plural(tests, "test")}${onParent?.tests === undefined ? "" : `, ${onParent.tests} on the parent`}`,
    flaky && "flaky",
    reused && "reused",
    problem &&
      onParent &&
      (onParent.same
        ? "fails alike on the parent"
        : onParent.problem
          ? "fails otherwise on the parent"
          : "passes on the parent"),
  ].filter(Boolean);
  const said = `${oneLine(command, 100)}${notes.length > 0 ? paint("dim", ` (${notes.join("; ")})`) : ""}`;
  return [problem ? paint("red", problem) : paint("green", "passed"), formatDuration(duration), kind, said];
}

function criteriaLines({ review, verdict }: Evidence, acceptance: readonly string[]): string[] {
  if (!review)
    return table(
      acceptance.map((criterion) => [verdict === "pending" ? "not yet reviewed" : "not reviewed", criterion]),
    );
  return table(
    review.criteria.flatMap(({ criterion, met, evidence }) => [
      [met ? paint("green", "met") : paint("red", "not met"), oneLine(criterion, 300)],
      ...(evidence ? [["", paint("dim", oneLine(evidence, 600))]] : []),
    ]),
  );
}

function reviewLines({ review }: Evidence): string[] {
  if (!review) return [];
  const { by, approved, summary, changes } = review;
  const asked = changes.map(
    ({ path, line, problem }) =>
      `- ${describeFinding({ path, line: line ?? undefined, message: oneLine(problem, 600) })}`,
  );
  return [`${by} ${approved ? "approves" : "requests changes"}: ${oneLine(summary, 600)}`, ...asked];
}

export function evidenceLines({ evidence, contract }: ResultOf<"task show">): string[] {
  if (!evidence) return section("Checks to come", [...contract.checks, ...(contract.smoke ? [contract.smoke] : [])]);
  const { verdict, head, parent, contractHash, diffHash, jobs, guards, acceptance } = evidence;
  const hasChecks = contract.checks.length > 0 || contract.smoke !== null;
  return [
    ...section(`Evidence: ${verdict} at ${shortCommit(head)}`, [
      ...table([
        ["head", head],
        ["parent", parent],
        ["contract", contractHash],
        ["diff", diffHash ?? "unknown"],
      ]),
      ...(acceptance ? [`By ${acceptance.by}, although ${acceptance.despite}.`] : []),
      ...(acceptance?.note ? [`Reason: ${acceptance.note}`] : []),
    ]),
    ...section(
      "Checks",
      jobs.length > 0 ? table(jobs.map(jobRow)) : [hasChecks ? "They were not run." : "The task has no checks."],
    ),
    ...section(
      "Guards",
      guards?.length
        ? guards.map((finding) => describeFinding(finding) + (finding.accepted ? " (accepted earlier)" : ""))
        : [guards ? "Nothing found." : "They were not run."],
    ),
    ...section("Acceptance", criteriaLines(evidence, contract.acceptance)),
    ...section("Review", reviewLines(evidence)),
  ];
}
