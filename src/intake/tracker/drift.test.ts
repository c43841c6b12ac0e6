import fc from "fast-check";
import { expect, test } from "vitest";
import { driftBetween } from "./drift.ts";
import { DONE, type FakeTracker, PULL, read } from "./fixtures/forge.ts";

const BODY = "- [ ] #11\n- [ ] #12 after #11";
const CHILD = "Store the tags\nof notes.\n\n- fast\n- small\n\n## Acceptance\n- [ ] One\n- [ ] Two";
const child = (from: string, to: string): FakeTracker => ({ issues: { 11: CHILD.replace(from, to) } });

test.each<[string, FakeTracker, string]>([
  ["a tick", child("[ ] One", "[x] One"), ""],
  ["reordered acceptance", child("One\n- [ ] Two", "Two\n- [ ] One"), ""],
  ["reordered bullets", child("fast\n- small", "small\n- fast"), ""],
  ["whitespace", child("the tags\nof", " the\r\ntags  of"), ""],
  ["a native link that repeats a declared one", { issues: { 11: CHILD, 12: { blockers: [11] } } }, ""],
  ["a need that the child repeats", { issues: { 11: CHILD, 12: "Blocked by #11" } }, ""],
  ["a goal", child("tags", "labels"), "issue-11:goal"],
  ["acceptance", child("Two", "`npm test`"), "issue-11:acceptance,checks"],
  ["a title", { issues: { 11: { body: CHILD, title: "Tags" } } }, "issue-11:title"],
  ["a need", { body: "- [ ] #11\n- [ ] #12" }, "issue-12:needs"],
  ["a gate", { body: `${BODY}, #90` }, "issue-12:needs"],
  ["members", { body: "- [ ] #11\n- [ ] #13" }, "issue-12:removed issue-13:added"],
  ["a closed member, but not its dependent", { issues: { 11: DONE } }, "issue-11:closed"],
])("%s", async (_, edit, expected) => {
  const before = { body: BODY, issues: { 11: CHILD } };
  const drift = driftBetween(await read(before), await read({ ...before, ...edit }));
  expect(drift.map(({ task, changes }) => `${task}:${changes}`).join(" ")).toBe(expected);
});

const ROWS = [
  "- #12 Search",
  "- [ ] #12 blocked by #11",
  "- [ ] #12 (depends on #11)",
  "- [ ] #12 (waits on legal sign-off)",
  "- [ ] Search #12",
  "- Search (#12), after #11",
];
const NOTES = [
  " merged via #146",
  " — merged via #146",
  ", merged via #146",
  " (merged via PR #146)",
  "; landed in #146",
  " (PR #146)",
  " → #146",
  ", in progress",
  " (needs review)",
  " — waiting for review",
  " ✅",
];

test.each(ROWS)("a status note on %s is no drift", async (row) => {
  const noted = (note: string) => read({ body: `- #11\n${row}${note}\n- #13`, issues: { 146: PULL } });
  const before = await noted("");
  expect(before.tasks).toHaveLength(3);
  for (const note of NOTES) expect.soft(driftBetween(before, await noted(note)), note).toEqual([]);
});

test("shuffling rows, ticking boxes and CRLF change nothing", async () => {
  const row = fc.record({
    // Beyond the members there are gates, and among them cycles.
    needs: fc.uniqueArray(fc.integer({ min: 11, max: 19 }), { maxLength: 2 }),
    phrase: fc.constantFrom("blocked by", "depends on", "after", "— requires:", "waits on"),
    place: fc.nat(),
    ticked: fc.boolean(),
  });
  const property = fc.asyncProperty(
    fc.array(row, { minLength: 2, maxLength: 7 }),
    fc.boolean(),
    async (drawn, asTable) => {
      const rows = drawn.map((entry, index) => ({ ...entry, number: 11 + index }));
      const write = (list: typeof rows, ticks: boolean): string => {
        const lines = list.map(({ number, needs, phrase, ticked }) => {
          const refs = needs.map((need) => `#${need}`).join(", ");
          if (asTable) return `| #${number} | ${refs || "-"} |`;
          return `- [${ticks && ticked ? "x" : " "}] #${number} Work ${refs && `${phrase} ${refs}`}`;
        });
        return [asTable ? "| Issue | Blocked by |\n|-|-|" : "## Tasks", ...lines].join("\n");
      };
      const before = await read({ body: write(rows, false) });
      const shuffled = rows.toSorted((a, b) => a.place - b.place);
      const after = await read({ body: write(shuffled, true).replaceAll("\n", "\r\n") });
      expect(after).toEqual(before);
      expect(driftBetween(before, after)).toEqual([]);

      // Every need that was written is a need or a gate, or is asked about.
      for (const [index, { id, needs, gates }] of before.tasks.entries()) {
        const written = rows[index]?.needs.filter((need) => need !== 11 + index).length;
        if (!before.questions.some(({ holds }) => holds.includes(id)))
          expect(needs.length + gates.length).toBe(written);
      }
      expect(before.tasks).toHaveLength(rows.length);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 40 });
});
