import { expect, test } from "vitest";
import { describeChanges, type Review, type ReviewAnswer, readReview } from "./review.ts";

const ACCEPTANCE = ["Tags are stored", "Old notes open"];
const judged = (number: number, met = true): ReviewAnswer["criteria"][number] => ({
  number,
  evidence: `Seen ${number}`,
  met,
});
const APPROVAL: ReviewAnswer = { verdict: "approve", summary: "Good.", criteria: [judged(2), judged(1)], changes: [] };

function reviewOf(fields: object, acceptance: string[] = ACCEPTANCE): Review {
  const result = readReview({ ...APPROVAL, ...fields }, acceptance);
  if ("problem" in result) throw new Error(result.problem);
  return result.review;
}

test("criteria come back in the contract's order and words", () => {
  expect(reviewOf({})).toEqual({
    approved: true,
    summary: "Good.",
    criteria: [
      { criterion: "Tags are stored", met: true, evidence: "Seen 1" },
      { criterion: "Old notes open", met: true, evidence: "Seen 2" },
    ],
    changes: [],
  });
});

test("an approval with an unmet criterion is none", () => {
  expect(reviewOf({ criteria: [judged(1), judged(2, false)] }).approved).toBe(false);
});

test("with no acceptance list, the goal is judged", () => {
  expect(reviewOf({ criteria: [judged(1)] }, []).criteria).toMatchObject([{ criterion: "The task's goal is met" }]);
  expect(readReview({ ...APPROVAL, criteria: [] }, [])).toEqual({ problem: "criterion 1 was not judged" });
});

test.each<[unknown, string]>([
  [undefined, "no answer"],
  ["approve", "not a JSON object"],
  [null, "not a JSON object"],
  [[APPROVAL], "not a JSON object"],
  [{ ...APPROVAL, verdict: "LGTM" }, '"verdict"'],
  [{ ...APPROVAL, summary: null }, '"summary"'],
  [{ ...APPROVAL, criteria: [judged(1), { ...judged(2), met: "false" }] }, '"criteria"'],
  [{ ...APPROVAL, changes: ["Mend it"] }, '"changes"'],
  [{ ...APPROVAL, criteria: [] }, "criteria 1 and 2 were not judged"],
  [{ ...APPROVAL, criteria: [judged(1), judged(1)] }, "criterion 1 was judged twice"],
  [{ ...APPROVAL, criteria: [judged(0), judged(1)] }, "no criterion 0"],
  [{ ...APPROVAL, verdict: "request_changes" }, "none was named"],
  [{ ...APPROVAL, verdict: "request_changes", changes: [{ path: "a", line: 1, problem: " " }] }, "none was named"],
])("%j is malformed", (answer, problem) => {
  expect(readReview(answer, ACCEPTANCE)).toEqual({ problem: expect.stringContaining(problem) });
});

test("texts are bounded and printable, and a cut is marked", () => {
  const long = `\x1b[31m${"x".repeat(50_000)}`;
  const review = reviewOf({
    verdict: "request_changes",
    summary: long,
    criteria: [{ ...judged(1), evidence: long }, judged(2)],
    changes: Array.from({ length: 100 }, () => ({ path: long, line: 1, problem: long })),
  });
  expect(describeChanges(review).length).toBeLessThan(50_000);
  expect(JSON.stringify(review)).not.toContain("u001b");
  expect(review.changes.at(-1)?.problem).toContain("80 more changes");
});

test("a repair is told the unmet criteria and each change", () => {
  const review = reviewOf({
    verdict: "request_changes",
    summary: "Nearly.",
    criteria: [judged(1), judged(2, false)],
    changes: [
      { path: "db.ts", line: 7, problem: "Null tags throw.\nDefault them." },
      { path: "db.test.ts", line: 0, problem: "A test is skipped." },
      { problem: "No migration." },
    ],
  });
  expect(describeChanges(review)).toBe(`Nearly.

- Not met: Old notes open
  Seen 2
- db.ts:7: Null tags throw.
  Default them.
- db.test.ts: A test is skipped.
- No migration.`);
});
