import fc from "fast-check";
import { expect, test } from "vitest";
import type { Contract } from "../../core/definition.ts";
import { faultsOf, needsOf, read, refusal } from "../fixtures/folder.ts";
import { type Block, Lines, parseBlocks } from "./blocks.ts";

async function contractOf(body: string): Promise<Contract | undefined> {
  return (await read({ "plan.md": `## Task\n${body}` })).tasks[0]?.contract;
}

test("with no ## heading, the top-level list items are the tasks", async () => {
  const plan = await read({
    "TODO.markdown": `# Notes

Before the list.

- [x] Store tags
- [ ] **Search** by tag and
  by title
  Needs: Store tags
  - rank by date
    - newest first

### Later

1. Export (needs: search by tag and by title)
2. Tags: show them

Needs: Export

-

After the list.
`,
  });
  expect(plan).toMatchObject({ title: "Notes", brief: "Before the list.\n\nAfter the list." });
  expect(plan.tasks.map(({ ticked }) => ticked)).toEqual([true, false, false, false]);
  expect(plan.tasks[1]?.contract.goal).toBe("- rank by date\n  - newest first");
  expect(needsOf(plan)).toEqual({
    "store-tags": [],
    "search-by-tag-and-by-title": ["store-tags"],
    export: ["search-by-tag-and-by-title"],
    "tags-show-them": ["export"],
  });
});

test.each([
  "Needs: a, b",
  "**Needs:** `a` and `b`",
  "**Depends on**: Read, write and list; Plan and build.",
  "__After: read, write and list, and plan and build__",
  "- needs: [a, b]",
  "Needs: [Read, write and list](#a),\nb",
  "Needs:\n\n- a\n- Plan and build",
  "* Needs:\n  * a\n  * b",
  "### Depends on\n- a\n- b",
  "Needs: a\nNeeds: b\n---",
  "### Needs: a, b",
  "Blocked by: a\\\nNeeds: b <!-- for its types -->",
])("%j names both needs", async (lines) => {
  const text = `## [x] Read, write and list\nId: a\nNeeds: none\n## Plan and build\nId: b\n## C\n${lines}\n`;
  const plan = await read({ "plan.md": text });
  expect(needsOf(plan)).toEqual({ a: [], b: [], c: ["a", "b"] });
  expect(plan.tasks).toMatchObject([{ ticked: true }, { ticked: false }, { contract: { goal: "" } }]);
});

test.each([
  "```md\n## Not a task\nNeeds: nothing here\nChecks: `rm x`\n```",
  "Run it:\n\n    Checks: `rm x`",
  "> Needs: a quote",
  "<!--\nChecks: `rm x`\n-->",
  "Before: 3 s\nAfter: 1 s",
  "It needs: care with `__init__.py` &amp; *stars*.\n\n### Notes\n\n| a | b |\n|---|---|\n| 1 | 2 |",
])("%j stays in the goal as written", async (goal) => {
  expect(await contractOf(goal)).toMatchObject({ goal, checks: [] });
});

test.each([
  ["Checks: `a, b`, `c` and ``echo `d` ``.", ["a, b", "c", "echo `d`"]],
  ["**Checks:**\n- `echo 'a  b'`\n- [ ] `c`", ["echo 'a  b'", "c"]],
  ["Checks:\n```sh\n# first\n$ cd web\nnpm test\n```", ["cd web && npm test"]],
  ["### Checks: `npm test`", ["npm test"]],
  ["Checks: none", []],
])("%j gives the checks %j", async (lines, checks) => {
  expect(await contractOf(lines)).toMatchObject({ checks, goal: "" });
});

test.each(["## [X] A", "## - [x] A", "## 1. [x] A", "## **[x] A**", "- [ x ] A", "- [✓] A", "1. [✔️] **A**"])(
  "%j is ticked",
  async (line) => {
    const { tasks } = await read({ "plan.md": `${line}\n${line.startsWith("#") ? "##" : "-"} [ ] B` });
    expect(tasks).toMatchObject([
      { id: "a", ticked: true },
      { id: "b", ticked: false },
    ]);
  },
);

test("a heading's number is no part of its id, and a need may have it or not", async () => {
  const plan = await read({ "plan.md": "## 1. Store\n## 2) Search\nNeeds: Store\n## 3. 2.0 notes\nNeeds: 2) Search" });
  expect(needsOf(plan)).toEqual({ store: [], search: ["store"], "2-0-notes": ["search"] });
});

test("a task can name its project", async () => {
  const { tasks } = await read({ "plan.md": "## A\nProject: `api`", "api/towline.yaml": "setup: make" });
  expect(tasks).toMatchObject([{ contract: { goal: "" }, settings: { setup: "make" } }]);
});

test("acceptance is a line or a list, and the goal goes on around it", async () => {
  const body =
    "One.\n\nAcceptance: fast, and\nsmall\n\nTwo.\n\n### Acceptance criteria\n- [ ] Old notes\n  open\n- Tags: x";
  expect(await contractOf(body)).toMatchObject({
    goal: "One.\n\nTwo.",
    acceptance: ["fast, and small", "Old notes open"],
  });
});

test.each([
  ["## A\n\nChecks: make sure it works", "not marked as a command", 3],
  ["## A\nSmoke: open `index.html` and look", "not marked as a command", 2],
  ["## A\nChecks:\n- `ok`\n- delete the old files", "not marked as a command", 4],
  ["Checks: `npm test`\n## A", "belongs to no task", 1],
  ["## A\nId: a\nId: b", "given twice", 3],
  ["## A\nPriority: high", "whole number", 2],
  ["---\nbase: main\n---\n## A\n\nNeeds: B", "not in this plan", 6],
  ["---\nbase: main\nrepars: 1\n---\n## A", "not a key", 3],
  ["---\ntasks: [b]\n---\n## A", "cannot hold tasks", 2],
  ["---\nbase: main\n## A", "never closed", 1],
  ["# Done\n- [x] a\n- [X] b", "every task in this plan is ticked", 2],
  ["# Plan\n\n---\nchecks: [npm test]\n---\n## A", "not at the top", 3],
  ["## A\nText.\n##B", "not a heading", 3],
  ["## A\n```sh\nls\n\n## B\n", "never closed", 2],
  ["## A\n<!-- later\n\n## B\n", "never closed", 2],
  ["# Only prose", "no tasks", 1],
])("%j is one fault: %s", async (text, message, line) => {
  expect(faultsOf(await refusal({ "plan.md": text }))).toMatchObject([
    { message: expect.stringContaining(message), line },
  ]);
});

test("parsing a window at a time finds the same blocks as parsing the whole", () => {
  const line = fc.constantFrom(
    "",
    "",
    "text",
    "## h",
    "- a",
    "  - b",
    "  more",
    "1. c",
    "```",
    "---",
    "> q",
    "<!--",
    "-->",
  );
  const shape = (blocks: Block[]): unknown[] =>
    blocks.map(({ type, first, children }) => [type, first, shape(children)]);
  fc.assert(
    fc.property(fc.array(line, { size: "medium" }), fc.integer({ min: 2, max: 9 }), (all, window) => {
      const lines = new Lines(all.join("\n"));
      expect(shape(parseBlocks(lines, 0, window))).toEqual(shape(parseBlocks(lines, 0, 1000)));
    }),
    { seed: 3, numRuns: 100 },
  );
});
