import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { faultsOf, needsOf, read, refusal, repeat } from "./fixtures/folder.ts";
import { refuseLongMarkdown } from "./formats/count-tasks.ts";

const sample = (name: string): string => readFileSync(new URL(`./fixtures/${name}`, import.meta.url), "utf8");
const project = { root: "/project", settings: undefined };
const utf16 = (text: string): Buffer => Buffer.from(text, "utf16le");

const SAVED: Record<string, (text: string) => string | Buffer> = {
  "as it is": (text) => text,
  "with a BOM and CRLF": (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`,
  "with CR": (text) => text.replaceAll("\n", "\r"),
  "with spaces at line ends": (text) => text.replaceAll("\n", "  \n"),
  "after blank lines": (text) => `\n\n${text}`,
  "with no-break spaces in its layout": (text) => text.replace(/(?<=^ *|^#+|^ *-|^\w+:) /gm, "\u00a0"),
  "as UTF-16LE": (text) => utf16(`\ufeff${text}`),
  "as UTF-16BE": (text) => utf16(`\ufeff${text}`).swap16(),
  "as UTF-16LE with no BOM": utf16,
  "as UTF-16BE with no BOM": (text) => utf16(text).swap16(),
};

describe.each(["plan.yaml", "plan.json", "plan.md"])("%s", (name) => {
  test.each(Object.entries(SAVED))("saved %s is the same plan", async (_how, save) => {
    const expected = await read({ "plan.yaml": sample("plan.yaml") }, { project });
    expect(needsOf(expected)).toEqual({ schema: [], "search-by-tag": ["schema"] });
    expect(await read({ [name.toUpperCase()]: save(sample(name)) }, { project })).toEqual(expected);
  });

  test("pasted with its code fence is the same plan", async () => {
    const fenced = `\`\`\`${name.split(".")[1]}\n${sample(name)}\`\`\`\n`;
    expect(await read({ [name]: fenced }, { project })).toEqual(await read({ [name]: sample(name) }, { project }));
  });
});

test("pasted settings are read, and a no-break space inside a value stays", async () => {
  const settings = "```\nbase:\u00a0next\nenv:\n\u00a0\u00a0A: 1\u00a0kg\n```";
  const { tasks } = await read({ "plan.yaml": "tasks: a", "towline.yaml": settings });
  expect(tasks[0]?.settings).toMatchObject({ base: "next", env: { A: "1\u00a0kg" } });
});

test("a fault in a fenced file has the file's own line", async () => {
  expect(faultsOf(await refusal({ "p.yaml": "```yaml\ntasks: a\nrepairs: x\n```" }))).toMatchObject([
    { line: 3, column: 10 },
  ]);
});

test("colour codes are no part of a title or its id", async () => {
  const title = "\x1b[32mStore tags\x1b[0m";
  expect(await read({ "plan.json": JSON.stringify({ title, tasks: title }) })).toMatchObject({
    title: "Store tags",
    tasks: [{ id: "store-tags", contract: { title: "Store tags" } }],
  });
});

test("UTF-16 with no BOM is recognised in text with little ASCII", async () => {
  const title = "添加标签并保存所有笔记的数据".repeat(2);
  expect((await read({ "plan.md": utf16(`- ${title}\n`) })).tasks[0]?.contract.title).toBe(title);
});

test.each([
  [Buffer.from("tasks:\r\n  - caf\xe9 au lait", "latin1"), "not valid UTF-8", 2, 8],
  [Buffer.from("tasks:\n  - a\0b"), "NUL", 2, 6],
  [utf16("\ufefftasks: ab").subarray(0, -1), "not valid UTF-16LE", 1, 9],
])("bytes that are not text are refused where they stand (%#)", async (bytes, message, line, column) => {
  expect(faultsOf(await refusal({ "plan.yaml": bytes }))).toMatchObject([
    { message: expect.stringContaining(message), line, column },
  ]);
});

test.each([
  ["plan.yaml", "checks: [true]\ntasks: [{id: 1.1, title: a}, {id: 1.10, title: b}, {id: 007, title: c, needs: 1.10}]"],
  [
    "plan.json",
    `{"checks": true, // as an editor allows
      "tasks": [{"id": 1.1, "title": "a"}, {"id": 1.10, "title": "b"}, {"id": 007, "title": "c", "needs": [1.10]},]}`,
  ],
])("ids and commands in %s stay as typed", async (name, text) => {
  const plan = await read({ [name]: text });
  expect(needsOf(plan)).toEqual({ "1.1": [], "1.10": [], "007": ["1.10"] });
  expect(plan.tasks[0]?.contract.checks).toEqual(["true"]);
});

test("anchors and merge keys work, and a task's own key wins in any spelling", async () => {
  const { tasks } = await read({
    "plan.yaml": "---\ntasks:\n- &a { title: a, repairs: 5, tags: &t [x] }\n- { <<: *a, Title: b, scope: *t }\n---\n",
  });
  expect(tasks[1]).toMatchObject({ id: "b", tags: ["x"], settings: { repairs: 5 }, contract: { scope: ["x"] } });
});

test("one value stands for a list", async () => {
  const { tasks } = await read({
    "plan.yaml": "tasks:\n  title: a\n  scope: src/*.{ts,tsx}, docs\n  acceptance: x, y",
  });
  expect(tasks[0]?.contract).toMatchObject({ scope: ["src/*.{ts,tsx}", "docs"], acceptance: ["x, y"] });
});

test.each([
  ['{"tasks": ["a"\n"b"]}', 'expected "," or "]"', 2],
  ['{\n"tasks": ["a"', "never closed", 2],
  ["{\n\ntasks: []}", "expected a key", 3],
  ['{"tasks": ["C:\\dir"]}', "an escape", 1],
  ['{"tasks": "a",\n"tasks": "b"}', "given twice", 2],
  ['{"tasks": "a"}\n{}', "the end of the file", 2],
])("the JSON %j is refused: %s", async (text, message, line) => {
  expect(faultsOf(await refusal({ "plan.json": text }))).toMatchObject([
    { message: expect.stringContaining(message), line },
  ]);
});

describe("limits", () => {
  const many = (line: (index: number) => string): string => repeat(100_001, line);

  test.each([
    ["block.yaml", () => `tasks:\n${many((i) => `  - title: t${i}\n    tags:\n    - x\n`)}`],
    ["flow.yaml", () => `tasks: [${many((i) => `{ title: "t, ${i}" },`)}]`],
    ["plan.json", () => `{"tasks": [${many((i) => `"t${i}",`)}]}`],
    ["headings.md", () => many((i) => `## t${i}\n`)],
    ["list.md", () => many((i) => `- t${i}\n`)],
    ["indented.md", () => `# Plan\n\n---\n\n${many((i) => `  -\tt${i}\n`)}`],
    ["underlined.md", () => many((i) => `t${i}\n---\n\n`)],
  ])("%s with 100,001 tasks is refused", async (name, text) => {
    expect((await refusal({ [name]: text() })).message).toContain("more than 100,000 tasks");
  });

  test.each([
    ["nested items", () => `- a\n${many(() => "  - b\n")}`],
    ["items under a heading", () => `## a\n${many(() => "- b\n")}`],
    ["items under an underlined heading", () => `a\n---\n${many(() => "- b\n")}`],
    ["headings in a code block", () => `- a\n\n~~~\n${many(() => "## b\n")}~~~`],
  ])("the quick count does not take %s for tasks", (_what, text) => {
    expect(() => refuseLongMarkdown(text(), 0)).not.toThrow();
  });

  test("100,000 tasks in one chain are read", async () => {
    const tasks = Array.from({ length: 100_000 }, (_, i) => ({ title: `t${i}`, needs: i ? `t${i - 1}` : [] }));
    expect((await read({ "plan.json": JSON.stringify({ tasks }) })).tasks).toHaveLength(100_000);
  });

  test.each([
    ["flow.yaml", "["],
    ["block.yaml", "- "],
    ["plan.json", "["],
    ["quotes.md", ">"],
    ["lists.md", "- "],
  ])("deep nesting in %s is refused", async (name, opener) => {
    expect((await refusal({ [name]: `${opener.repeat(100_000)}a` })).message).toContain("levels deep");
  });

  test("aliases that multiply are refused", async () => {
    const text = `a0: &a0 [x]\n${repeat(30, (i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}, *a${i}]\n`)}`;
    expect((await refusal({ "plan.yaml": text })).message).toContain("aliases expand");
  });

  test("a file past 16 MiB is refused, also one that never ends", async () => {
    expect((await refusal({ "plan.yaml": Buffer.alloc(2 ** 24 + 1, "#") })).message).toContain("larger than 16 MiB");
    expect((await refusal({}, { file: "/dev/zero" })).message).toContain("larger than 16 MiB");
  });
});
