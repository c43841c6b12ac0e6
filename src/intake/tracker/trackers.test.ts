import { describe, expect, test } from "vitest";
import { COMMENTS } from "./fixtures/comments.ts";
import { DIAGRAMS } from "./fixtures/diagrams.ts";
import { type Case, read, summarize } from "./fixtures/forge.ts";
import { MEMBERS, NEEDS } from "./fixtures/forms.ts";
import { LANGUAGES } from "./fixtures/languages.ts";
import { MEMBER_BODIES } from "./fixtures/member-bodies.ts";
import { MESSY } from "./fixtures/messy.ts";
import { MIXED } from "./fixtures/mixed.ts";
import { ROW_NEEDS } from "./fixtures/row-needs.ts";
import { ROWS } from "./fixtures/rows.ts";
import { SCOPE } from "./fixtures/scope.ts";
import { SINGLE_ISSUES } from "./fixtures/single-issues.ts";
import { TABLES } from "./fixtures/tables.ts";
import { QUESTIONS, TRAPS } from "./fixtures/traps.ts";
import { UNTIDY } from "./fixtures/untidy.ts";

const SETS = {
  MEMBERS,
  NEEDS,
  TRAPS,
  QUESTIONS,
  MESSY,
  MIXED,
  UNTIDY,
  LANGUAGES,
  SINGLE_ISSUES,
  COMMENTS,
  DIAGRAMS,
  TABLES,
  MEMBER_BODIES,
  SCOPE,
  ROW_NEEDS,
  ROWS,
};

function textOf({ body, issues = {} }: Case): string {
  const bodies = Object.values(issues).map((issue) => (typeof issue === "string" ? issue : issue.body));
  return [body, ...bodies].join(" ").replace(/\s+/g, " ");
}

describe.each(Object.entries(SETS))("%s", (_, cases) => {
  test.each(cases)("$name", async (tracker) => {
    const work = await read(tracker);
    const { graph, asks = "", ignored = expect.any(String) } = tracker;
    expect(summarize(work)).toEqual({ graph, asks, ignored });
    for (const { provenance, evidence } of work.tasks.flatMap(({ needs, gates }) => [...needs, ...gates])) {
      if (provenance === "native") expect(evidence).toContain(" is blocked by https://");
      else expect(textOf(tracker)).toContain(evidence);
      expect(evidence).not.toBe("");
    }
    expect(await read({ ...tracker, body: tracker.body.replaceAll("\n", "\r\n") })).toEqual(work);
  });
});
