import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { TowlineError } from "../core/errors.ts";
import { faultsOf, folderWith, read, refusal, repeat } from "./fixtures/folder.ts";

test("every fault of every file is told, with its place and a suggestion", async () => {
  const error = await refusal({
    "plan.yaml": "tasks:\n  - { id: schema, title: a }\n  - id: search\n    title: b\n    needs: [shema]\nlayot: join",
    "towline.yaml": "\nrepairs: many",
  });
  expect(error.code).toBe("bad_plan");
  expect(error.message.split("\n")).toEqual([
    'plan.yaml:5:13: task "search" needs "shema", which is not in this plan.',
    '  Did you mean "schema"?',
    'plan.yaml:6:1: "layot" is not a key of a plan.',
    '  Did you mean "layout"?',
    'towline.yaml:2:10: "repairs" must be a whole number of 0 or more, not "many".',
    "  Write a number such as 2.",
  ]);
  expect(faultsOf(error)[0]).toMatchObject({ file: "plan.yaml", line: 5, column: 13 });
});

test.each([
  ["", "has no tasks", "tasks:"],
  ["- a", "bare list", '"tasks"'],
  ["tasks: [[a]]", "a task must be", "brackets"],
  ["tasks: [{ id: a }]", "no title and no goal", "title"],
  ["tasks: [{ title: [a] }]", "must be text", "quotes"],
  ["tasks: [{ title: a, description: b }]", "not a key of a task", '"goal"'],
  ["tasks: [{ title: a, maxParallel: 2 }]", "not a key of a task", "whole plan"],
  ["tasks: [{ title: a, needs: [], after: [] }]", "given twice", "Keep one"],
  ["tasks: [{ title: a, needs: a }]", "needs itself", "Remove"],
  ["tasks: [a, { title: b, needs: { task: a, provenance: inferred } }]", "has no evidence", '"evidence:"'],
  ["tasks: [a, { title: b, needs: { task: a, provenance: native } }]", "declared or inferred", "declared"],
  ["tasks: [a, { title: b, needs: { evidence: c } }]", "names no task", '"task:"'],
  ["tasks: [a, { title: b, needs: { id: a } }]", "not a key of a need", '"task"'],
  ["tasks: [{ title: a, project: nowhere }]", "not a git repository", "Tried"],
  ["tasks: [{ title: a, id: a/b }]", "may only have", '"a-b"'],
  ["tasks: [Fix it, fix it!]", 'both have the id "fix-it"', "id of its own"],
  ["tasks: [{ id: a, title: x }, { id: a, title: y }]", "two tasks have", "own id"],
  ["tasks: [{ id: Api, title: x }, { id: api, title: y }]", "only in case", "Rename"],
  ["tasks: [{ id: \u00e9, title: x }, { id: e\u0301, title: y }]", "Unicode", "Rename"],
  ["tasks: [{ id: a, title: x }, { id: b, title: x }, { title: c, needs: x }]", "title of 2 tasks", '"a" and "b"'],
  ["tasks: [{ title: a, needs: b }, { title: b, needs: c }, { title: c, needs: a }]", "a → b → c → a", "Remove"],
  ["tasks: [a, b]\nagent: cluade", "no agent named", '"claude"'],
  ["tasks: a\nagent: x\nagents: { x: { kind: command } }", "has no command", "Write it as"],
  ["tasks: a\nagents: { x: { command: y } }", "has no kind", "kind:"],
  ["tasks: a\nmax_parallel: 1\nMaxParallel: 2", "given twice", "Keep one"],
  ["tasks: a\nlayout: chian", "join, chain or wait", '"chain"'],
  ["tasks: a\ntimeout: soon", "must be a time", "1h30m"],
  ["tasks: a\nenv: { A: 'x{{prot}}' }", "not a placeholder", '"{{port}}"'],
  ["tasks: a\nenv: { 1A: x }", "valid variable name", "NAME: value"],
  ["tasks: a\ncommitMessage: '{{titel}}'", "not a placeholder", '"{{title}}"'],
  ['tasks: a\nsetup: "a\\0b"', "NUL", "Remove"],
  ["tasks: a\nchecks:\n  - echo a: b", "must be text", "quotes"],
  ["tasks: a\nchecks:\n  - ! grep TODO", "as a tag", "quotes"],
  ["tasks:\n  - title: a\n    scope: **/*.ts", "no anchor", "quotes"],
  ["tasks:\n  - title: Fix: this", "not valid YAML", "quotes"],
  ["tasks:\n  - title: Fix #12 on Windows", "drops the text", "quotes"],
  ["tasks: a\nsmoke: [ -f done ]", "not a command", "quotes"],
  ["tasks:\n  a: { title: A }\n  b: { title: B }", "must be a list", "- id:"],
  ["tasks: a\nagents:\n  x:\n\tkind: claude\n    model: y", "Tabs", "spaces"],
  ["tasks: a\n---\ntasks: b", "second YAML document", "split"],
  ["tasks: &loop [a, *loop]", "no anchor", "anchor above"],
])("%j is one fault: %s", async (text, message, suggestion) => {
  expect(faultsOf(await refusal({ "plan.yaml": text }))).toMatchObject([
    { message: expect.stringContaining(message), suggestion: expect.stringContaining(suggestion) },
  ]);
});

test("a file that cannot be a plan is refused", async () => {
  const root = folderWith({ "plan.yml": "", "plans/a": "", "plan.txt": "" });
  const messageFor = async (name: string): Promise<string> =>
    (await refusal({}, { file: join(root, name), cwd: root })).message;
  expect(await messageFor("plan.yaml")).toBe('plan.yaml: this file does not exist.\n  Did you mean "plan.yml"?');
  expect(await messageFor("plans")).toContain("this is a folder");
  expect(await messageFor("plan.txt")).toContain('".txt" is not a format');
  expect((await refusal({}, { file: join(root, "plans") })).message).toContain(`${root}/plans: `);
});

test("a long list of faults and a long cycle are cut, and say so", async () => {
  const many = await refusal({ "p.yaml": `tasks:\n${repeat(80, (i) => `- { title: t${i}, needs: missing }\n`)}` });
  expect(faultsOf(many)).toHaveLength(50);
  expect(many.message).toContain("and 30 more faults");
  const ring = await refusal({
    "p.yaml": `tasks:\n${repeat(80, (i) => `- { title: t${i}, needs: t${(i + 1) % 80} }\n`)}`,
  });
  expect(ring.message).toContain("t8 → … 70 more … → t79 → t0");
});

test("a fault prints no terminal escape", async () => {
  expect((await refusal({ "plan.yaml": 'tasks: a\n"\\e[2Jkey": 1' })).message).not.toContain("\x1b");
});

test.each(["plan.yaml", "plan.json", "plan.md"])("any text in %s is read or refused with a place", async (name) => {
  const pieces = [
    "tasks",
    "title",
    "Needs",
    "Checks",
    "a",
    ": ",
    ":",
    "\n",
    "  ",
    "- ",
    "## ",
    "---",
    "<<",
    "&a ",
    "*a",
  ];
  const texts = fc.array(fc.constantFrom(...pieces, ...'[]{}",`\t?|'), { size: "medium" });
  await fc.assert(
    fc.asyncProperty(texts, async (parts) => {
      const outcome: unknown = await read({ [name]: parts.join("") }).catch((error: unknown) => error);
      if (!(outcome instanceof TowlineError)) expect(outcome).toHaveProperty("tasks.0.id");
      else expect(faultsOf(outcome).map(({ line, suggestion }) => line > 0 && suggestion !== "")).not.toContain(false);
    }),
    { seed: 2, numRuns: 300 },
  );
});
