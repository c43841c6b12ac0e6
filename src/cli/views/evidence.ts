import type { Criterion } from "../../core/criteria.ts";
import { describeFinding, type Evidence, type JobResult, notesOn } from "../../core/evidence.ts";
import { formatDuration, oneLine, shortCommit } from "../../core/text.ts";
import { onMachine } from "../../core/whereabouts.ts";
import type { ResultOf } from "../../operations/table.ts";
import { paint, section, table } from "../layout.ts";

function jobRow(job: JobResult): string[] {
  const { kind, command, problem, duration } = job;
  const notes = notesOn(job);
  const said = `${oneLine(command, 100)}${notes.length > 0 ? paint("dim", ` (${notes.join("; ")})`) : ""}`;
  return [problem ? paint("red", problem) : paint("green", "passed"), formatDuration(duration), kind, said];
}

function criteriaLines(criteria: readonly Criterion[]): string[] {
  return table(
    criteria.flatMap(({ criterion, state, evidence }) => [
      [
        state === "met" ? paint("green", state) : state === "not met" ? paint("red", state) : state,
        oneLine(criterion, 300),
      ],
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

export function evidenceLines({ evidence, contract, criteria }: ResultOf<"task show">): string[] {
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
      `Checks${onMachine(evidence.machine)}`,
      jobs.length > 0 ? table(jobs.map(jobRow)) : [hasChecks ? "They were not run." : "The task has no checks."],
    ),
    ...section(
      "Guards",
      guards?.length
        ? guards.map((finding) => describeFinding(finding) + (finding.accepted ? " (accepted earlier)" : ""))
        : [guards ? "Nothing found." : "They were not run."],
    ),
    ...section("Acceptance", criteriaLines(criteria)),
    ...section("Review", reviewLines(evidence)),
  ];
}
