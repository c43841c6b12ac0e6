import fc from "fast-check";
import { expect, test } from "vitest";
import { idProblem, slug } from "./ids.ts";

test.each(["a", "1.10", "_x", "A-b.c", "схема", "标签", "हिन्दी", "x".repeat(100)])("%s is a safe id", (id) => {
  expect(idProblem(id)).toBeUndefined();
});

test.each(["", "-a", ".a", "a/b", "a b", "a..b", "a.", "a.lock", "a@{1}", "a\u200db", "é".repeat(51)])(
  "%j is not a safe id",
  (id) => {
    expect(idProblem(id)).toBeTypeOf("string");
  },
);

test.each([
  ["Don't store `tags` (yet)!", "dont-store-tags-yet"],
  ["Cafe\u0301 menu", "caf\u00e9-menu"],
  ["word ".repeat(30), Array(12).fill("word").join("-")],
])("the slug of %j is %s", (title, id) => {
  expect(slug(title)).toBe(id);
});

test("every slug is a safe id", () => {
  const texts = fc.oneof(fc.string({ unit: "grapheme", size: "medium" }), fc.string({ unit: "binary" }), fc.string());
  fc.assert(
    fc.property(texts, (text) => {
      expect(idProblem(slug(text))).toBeUndefined();
    }),
    { seed: 4, numRuns: 2000 },
  );
});
