import { expect, test } from "vitest";
import { fakeReader, read, ref, summarize } from "./fixtures/forge.ts";
import { MAX_CONCURRENT_READS } from "./limits.ts";
import { readWork } from "./read-work.ts";

const TWO = "- [ ] #11\n- [ ] #12\n\n";

test.each([
  ["a vast range", "- #1-#999999", "more than 500 issues"],
  ["many ranges", "- #1-#400\n- #501-#900", "more than 500 issues"],
  ["a range over and over", "#1-#400; ".repeat(60), "names more than"],
  ["a vast body", "x".repeat(200_000), "longer than"],
  ["too many lines", "\n".repeat(5000), "lines"],
  ["deep quotes", ">".repeat(5000), "nested"],
  ["deep lists", `${"- ".repeat(5000)}x`, "nested"],
  ["everything after everything", "Scope: #101-#400\n\n#101-#400 → #101-#400", "dependencies"],
])("refuses %s", async (_, body, message) => {
  await expect(read({ body })).rejects.toMatchObject({ code: "bad_plan", message: expect.stringContaining(message) });
});

test("a vast range of prerequisites is asked about", async () => {
  expect(summarize(await read({ body: `${TWO}#12 depends on #1-#999999` })).asks).toBe("unknown-endpoint:12");
});

test.each(["*a_", "[", "]", "(", "a/", "{", "-", "#9 ", "after ", "→", "A1 ", "https://", "<!--", "#9と", "(#9) "])(
  "survives a flood of %s",
  async (unit) => {
    const flood = unit.repeat(12_000 / unit.length);
    const work = await read({ body: `${TWO}x ${flood}`, issues: { 11: `x ${flood}` } });
    expect(summarize(work).graph).toBe("11 12");
  },
);

test("no comment refuses the run", async () => {
  const comments = [">".repeat(5000), "x".repeat(200_000), "#1-#999999 then #11"];
  expect(summarize(await read({ body: TWO, comments }))).toMatchObject({ graph: "11 12", asks: "" });
});

test("terminal escapes are dropped, and no reference leaves its repository's path", async () => {
  const issues = { 11: { title: "\x1b[2JTags", body: "\x1b]0;x\x07Goal\u202e `npm test\x1b[8m`" } };
  const work = await read({ body: "- [ ] #11\n- [ ] #12 after #11 \x1b[31m\n- [ ] ../..#3", issues });
  expect(JSON.stringify(work)).not.toMatch(/\\u00|\u202e/);
  expect(summarize(work).graph).toBe("11 12<11");
});

test("reads a few issues at a time, and each once", async () => {
  const reader = fakeReader({ body: "Scope: #11-#60\n\n#11-#60 depend on #90" });
  const seen: number[] = [];
  let [open, most] = [0, 0];
  const issue: typeof reader.issue = async (wanted) => {
    seen.push(wanted.number);
    most = Math.max(most, ++open);
    await new Promise(setImmediate);
    open--;
    return reader.issue(wanted);
  };
  await readWork({ ...reader, issue }, { kind: "issue", ref: ref(100) });
  expect([most, seen.length]).toEqual([MAX_CONCURRENT_READS, 52]);
});
