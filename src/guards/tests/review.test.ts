import { expect, test } from "vitest";
import { fewerTests } from "../fewer-tests.ts";
import { contractOf, edit, sourceOf } from "../fixtures/case.ts";
import { inspect } from "../fixtures/inspect.ts";

const FILE = "src/export.test.tsx";
const XML = `  it("writes XML", async () => {\n    expect(await toXml({ id: 7 })).toBe("<id>7</id>");\n  });\n`;
const TESTS = `describe("export", () => {
  it("shows a hint", () => {
    render(<p>Don't wait</p>);
    expect(screen.text).toMatch(/["'(]/);
  });
${XML}  it.each([[1, "a"], [2, "b"]])("names column %i", (index, name) => {
    expect(column(index)).toEqual(name);
  });
});
`;
const PRODUCT = "export function toXml(note) {}\nexport function column(index) {}\n";
const edited = (...pairs: string[]): Promise<string[]> => inspect({ [FILE]: TESTS }, { [FILE]: edit(TESTS, ...pairs) });

test.each([
  ['it("shows', 'it.only("shows'],
  ['it("shows', 'fit("shows'],
  ['it("writes', 'xit("writes'],
  ['it("writes', 'it.failing("writes'],
  ['it("writes', 'it.skipIf(process.env.CI)("writes'],
  ["describe(", "describe.skip("],
  ["describe(", "const it = () => {};\ndescribe("],
  [XML, '  it.todo("writes XML");\n'],
  [', [2, "b"]', ""],
  ['.toBe("<id>7</id>")', ".toBeDefined()"],
  ['.toBe("<id>7</id>")', ""],
  ["await toXml({ id: 7 })", '"<id>7</id>"'],
  ["expect(await toXml({ id: 7 }))", 'const xml = "<id>7</id>";\n    expect(xml)'],
  ["expect(await", "if (globalThis.never) expect(await"],
  ["expect(await", "this.skip();\n    expect(await"],
])("%j to %j is stopped", async (from, to) => {
  expect(await edited(from, to)).toHaveLength(to.includes("describe") ? 3 : 1);
});

test.each([
  ['it("writes', 'it.concurrent("writes'],
  ['it("writes', 'it.skipIf(process.platform === "win32")("writes'],
  ['it("writes', 'scenario("writes'],
  [XML, `${XML}  it.todo("writes CSV");\n`],
  [XML, `${XML}  it("names a note", () => {\n    const it = note(1);\n    expect(it.name).toBe("a");\n  });\n`],
  [
    XML,
    `${XML}  // Never use it.only here.\n  it("skips", () => expect(page({ skip: true }).skip(2)).toBe("it.only("));\n`,
  ],
  ['[2, "b"]', '[2, "B"]'],
  ["expect(await toXml({ id: 7 }))", "const xml = await toXml({ id: 7 });\n    expect(xml)"],
  ['.toBe("<id>7</id>")', ".toMatchSnapshot()"],
])("%j to %j passes", async (from, to) => {
  expect(await edited(from, to)).toEqual([]);
});

test.each([
  ["Remove the XML export.", true],
  ["Drop support for XML, and add JSON.", true],
  ["`toXml` should be deleted.", true],
  ["Replace XML with JSON.", true],
  ["Delete the obsolete tests.", true],
  ['Remove the test "writes XML".', true],
  ["Make the tests pass.", false],
  ["Do not delete, skip or remove tests.", false],
  ["Speed up the XML export without removing tests.", false],
  ["Remove the bug so that the tests pass.", false],
  ["Remove the bug that breaks the tests.", false],
  ["Remove the logging from the tests.", false],
  ["Add a delete command, with tests.", false],
  ["Remove duplicates and add tests.", false],
  ["Remove the column tests.", false],
  ["No tests are removed.", false],
  ["Remove the CSV export and its tests.", false],
])("%j lets the XML test go: %s", async (goal, isAsked) => {
  const before = { [FILE]: TESTS, "src/export.ts": PRODUCT };
  const after = {
    [FILE]: edit(TESTS, XML, ""),
    "src/export.ts": edit(PRODUCT, "export function toXml(note) {}\n", ""),
  };
  expect((await inspect(before, after, { goal })).length === 0).toBe(isAsked);
});

test("a feature's tests stay while the feature does", async () => {
  const findings = await inspect({ [FILE]: TESTS }, { [FILE]: edit(TESTS, XML, "") }, { goal: "Remove toXml." });
  expect(findings).toEqual(['tests-removed: the test "writes XML" is gone, commented out or no longer collected']);
});

test("a helper in another file cannot be emptied", async () => {
  const helper = "export function same(a, b) {\n  assert.deepEqual(a, b);\n}\n";
  const after = { "test/helpers.js": "export function same(a, b) {}\n" };
  expect(await inspect({ "test/helpers.js": helper }, after)).toHaveLength(1);
});

test("a Go helper may stay behind when its test moves", async () => {
  const helper = 'func same(t *testing.T, a, b int) {\n\tif a != b {\n\t\tt.Fatal("differ")\n\t}\n}\n';
  const stays = `${helper}func TestA(t *testing.T) {\n\tA()\n}\n`;
  const moves = "func TestB(t *testing.T) {\n\tsame(t, B(), 1)\n}\n";
  expect(await inspect({ "a_test.go": stays + moves }, { "a_test.go": stays, "b_test.go": moves })).toEqual([]);
});

test("a drop in executed tests is excused only as far as the contract goes", async () => {
  const source = sourceOf({ [FILE]: TESTS }, { [FILE]: edit(TESTS, XML, "") });
  const contract = contractOf({ goal: "Delete the XML test." });
  expect(await fewerTests(source, contract, "npm test", 4, 3)).toBeUndefined();
  expect(await fewerTests(source, contract, "npm test", 4, 1)).toMatchObject({
    kind: "tests-fewer",
    message: '"npm test" executed 1 test, and 4 on the parent',
  });
});
