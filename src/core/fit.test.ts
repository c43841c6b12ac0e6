import fc from "fast-check";
import { expect, test } from "vitest";
import { bytesOf } from "./bytes.ts";
import { fitDocument } from "./fit.ts";

const LIMIT = 32 * 1024;
const fit = (document: object) => fitDocument(document, LIMIT, (cuts) => ({ cuts: cuts.slice(0, 10) }));

test("a document that fits is left as it is", () => {
  const document = { text: "x".repeat(30_000), list: Array(500).fill(1) };
  expect(fit(document)).toBe(document);
});

test("a long list keeps its first items and its short neighbours", () => {
  const tasks = Array.from({ length: 1000 }, (_, id) => ({ id, title: "t".repeat(200) }));
  expect(fit({ fix: "towline report", tasks })).toEqual({
    fix: "towline report",
    tasks: tasks.slice(0, 100),
    cuts: [{ path: "tasks", shown: 100, total: 1000 }],
  });
});

test("whatever is too large comes out within the limit, well formed and marked", () => {
  const text = fc
    .tuple(fc.constantFrom("a", "é", "🙂", '"', "\u0001", "x🙂"), fc.nat(40_000))
    .map(([unit, times]) => unit.repeat(times));
  fc.assert(
    fc.property(fc.array(fc.record({ text, lines: fc.array(text, { maxLength: 2 }) }), { maxLength: 5 }), (logs) => {
      const json = JSON.stringify(fit({ logs }));
      expect(bytesOf(json)).toBeLessThanOrEqual(LIMIT);
      expect(json).not.toMatch(/\\ud[89a-f]/);
      expect(json.includes('"cuts":[{')).toBe(bytesOf(JSON.stringify({ logs })) > LIMIT);
    }),
    { numRuns: 30 },
  );
});

test("what cannot be shortened is not passed on", () => {
  expect(fit(Object.fromEntries(Array.from({ length: 10_000 }, (_, key) => [key, key])))).toBeUndefined();
});
