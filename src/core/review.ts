import { closedObject, isFields } from "./answer.ts";
import { clip, listOf, oneLine, plural, printable } from "./text.ts";

export interface Review {
  approved: boolean;
  summary: string;
  /** In the order of the acceptance list. */
  criteria: { criterion: string; met: boolean; evidence: string }[];
  changes: { path: string | null; line: number | null; problem: string }[];
}

/** A `problem` says, as the end of a sentence, why the answer is no review. */
export type ReviewResult = { review: Review } | { problem: string };

/** What a reviewer writes. */
export interface ReviewAnswer {
  criteria: { number: number; evidence: string; met: boolean }[];
  changes: Review["changes"];
  summary: string;
  verdict: "approve" | "request_changes";
}

const LIMITS = { summary: 2_000, criterion: 1_000, evidence: 1_000, problem: 1_500, path: 300, changes: 20 };

/** A model writes the fields in this order, so each judgement follows its reasons. */
export const REVIEW_SCHEMA: object = closedObject({
  criteria: {
    type: "array",
    description: "One entry for each numbered criterion.",
    items: closedObject({
      number: { type: "integer" },
      evidence: { type: "string", description: "What in the commit shows it, or what is missing." },
      met: { type: "boolean" },
    }),
  },
  changes: {
    type: "array",
    description: "What must change, the most serious first. Empty when you approve.",
    items: closedObject({
      path: { type: ["string", "null"] },
      line: { type: ["integer", "null"] },
      problem: { type: "string" },
    }),
  },
  summary: { type: "string" },
  verdict: { type: "string", enum: ["approve", "request_changes"] },
});

/** What is judged, numbered from 1. */
export function criteriaOf(acceptance: readonly string[]): readonly string[] {
  return acceptance.length > 0 ? acceptance : ["The task's goal is met"];
}

function isJudgement(value: unknown): value is ReviewAnswer["criteria"][number] {
  if (!isFields(value)) return false;
  return Number.isInteger(value.number) && typeof value.met === "boolean" && typeof value.evidence === "string";
}

/** An agent with no schema support may leave out what would be null. */
function isChange(value: unknown): value is Partial<Review["changes"][number]> & { problem: string } {
  if (!isFields(value)) return false;
  return (
    typeof value.problem === "string" && typeof (value.path ?? "") === "string" && Number.isInteger(value.line ?? 0)
  );
}

const tidy = (text: string, limit: number): string => clip(printable(text).trim(), limit);

function numberingProblem(numbers: readonly number[], count: number): string | undefined {
  const stray = numbers.find((number) => number < 1 || number > count);
  if (stray !== undefined) return `there is no criterion ${stray}`;
  const repeated = numbers.find((number, index) => numbers.indexOf(number) !== index);
  if (repeated !== undefined) return `criterion ${repeated} was judged twice`;
  const missing = Array.from({ length: count }, (_, index) => index + 1).filter((number) => !numbers.includes(number));
  if (missing.length === 0) return undefined;
  return missing.length === 1
    ? `criterion ${missing[0]} was not judged`
    : `criteria ${listOf(missing.map(String))} were not judged`;
}

function bounded(changes: Review["changes"]): Review["changes"] {
  if (changes.length <= LIMITS.changes) return changes;
  const problem = `[Cut: ${plural(changes.length - LIMITS.changes, "more change")}, in the review's transcript.]`;
  return [...changes.slice(0, LIMITS.changes), { path: null, line: null, problem }];
}

/** Not every agent holds its model to the schema, so nothing about `answer` is taken for granted. */
export function readReview(answer: unknown, acceptance: readonly string[]): ReviewResult {
  if (answer === undefined) return { problem: "there was no answer in JSON" };
  if (!isFields(answer)) return { problem: "the answer is not a JSON object" };
  const { verdict, summary, criteria: judged, changes: asked } = answer;
  if (verdict !== "approve" && verdict !== "request_changes")
    return { problem: '"verdict" is neither "approve" nor "request_changes"' };
  if (typeof summary !== "string") return { problem: '"summary" is not a string' };
  if (!Array.isArray(judged) || !judged.every(isJudgement))
    return { problem: '"criteria" is not a list of {number, evidence, met}' };
  if (!Array.isArray(asked) || !asked.every(isChange))
    return { problem: '"changes" is not a list of {path, line, problem}' };

  const wanted = criteriaOf(acceptance);
  const numbers = judged.map(({ number }) => number);
  const problem = numberingProblem(numbers, wanted.length);
  if (problem) return { problem };

  const criteria = judged
    .toSorted((a, b) => a.number - b.number)
    .map(({ number, met, evidence }) => ({
      criterion: tidy(wanted[number - 1] ?? "", LIMITS.criterion),
      met,
      evidence: tidy(evidence, LIMITS.evidence),
    }));
  const changes = asked
    .map(({ path, line, problem }) => ({
      path: oneLine(path ?? "", LIMITS.path) || null,
      line: line && line > 0 ? line : null,
      problem: tidy(problem, LIMITS.problem),
    }))
    .filter(({ problem }) => problem !== "");
  const allMet = criteria.every(({ met }) => met);
  if (verdict === "request_changes" && allMet && changes.length === 0)
    return { problem: "changes were requested, but none was named and every criterion is met" };
  const approved = verdict === "approve" && allMet;
  return { review: { approved, summary: tidy(summary, LIMITS.summary), criteria, changes: bounded(changes) } };
}

/** What a review wants done. It is an agent's text, so a packet must mark it as untrusted. */
export function describeChanges({ summary, criteria, changes }: Review): string {
  const unmet = criteria
    .filter(({ met }) => !met)
    .map(({ criterion, evidence }) => [`Not met: ${criterion}`, evidence].filter(Boolean).join("\n"));
  const asked = changes.map(({ path, line, problem }) =>
    path === null ? problem : `${path}${line === null ? "" : `:${line}`}: ${problem}`,
  );
  const items = [...unmet, ...asked].map((item) => `- ${item.replaceAll("\n", "\n  ")}`);
  return [summary, items.join("\n")].filter(Boolean).join("\n\n");
}
