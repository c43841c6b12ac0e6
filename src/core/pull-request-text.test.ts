import fc from "fast-check";
import { expect, test } from "vitest";
import { aSpec, aTask } from "./fixtures/task.ts";
import { newBody, revisedBody } from "./pull-request-text.ts";

const CLOSING = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?:[\w/]*#\d+|https:\S+)/gi;
const issue = { repo: "acme/notes", number: 12, url: "https://forge.test/acme/notes/issues/12" };

function factsOf(title: string, summary: string) {
  const task = aTask({ issue, spec: aSpec({ title, acceptance: [title] }) });
  const evidence = { verdict: "verified", head: "h", parent: "p", jobs: [], review: null, acceptance: null };
  return {
    repo: issue.repo,
    base: "main",
    tasks: [{ task, evidence, summary }],
    below: [],
    above: [],
    standing: "base",
  };
}

const words = [
  "Fixes",
  "closed:",
  "resolve",
  "#3",
  "a/b#4",
  `${issue.url}3`,
  "```",
  "<!-- towline:end -->",
  "<!-- towline:begin -->",
  "\n",
  "@all",
];
const hostile = fc.array(fc.constantFrom(...words), { maxLength: 12 }).map((parts) => parts.join(" "));

test("whatever a title, a summary or a template says, the body closes its own issue alone, and is stable", () => {
  const property = fc.property(hostile, hostile, hostile, (title, summary, template) => {
    const facts = factsOf(title, summary);
    const body = newBody(facts, template);
    expect(body.match(CLOSING)).toEqual(["Closes #12"]);
    expect(revisedBody(facts, body)).toBe(body);
  });
  fc.assert(property, { seed: 5, numRuns: 2000 });
});

test("what people have written stays, and their closing reference is not repeated", () => {
  const body = `Before. Fixes #12\n\n${newBody(factsOf("Old", ""), "")}\n\nAfter.`;
  const revised = revisedBody(factsOf("New", ""), body);
  expect(revised).toMatch(/^Before\..*New.*After\.$/s);
  expect(revised).not.toContain("Old");
  expect(revised.match(CLOSING)).toEqual(["Fixes #12"]);
});

test("a body that is too long is cut between paragraphs, and keeps its end", () => {
  const { tasks, ...facts } = factsOf("Title", "x".repeat(5000));
  const body = newBody({ ...facts, tasks: Array(100).fill(tasks[0]) }, "界".repeat(50_000));
  expect(Buffer.byteLength(body)).toBeLessThan(60_000);
  expect(body).toMatch(/Cut here.*towline:end -->$/s);
});
