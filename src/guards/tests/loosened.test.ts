import { expect, test } from "vitest";
import { inspect } from "../fixtures/inspect.ts";

const FILES: Record<string, (body: string) => Record<string, string>> = {
  js: (body) => ({ "a.test.js": `test("area", () => {\n  ${body};\n});\n` }),
  py: (body) => ({ "test_a.py": `def test_area(self):\n    ${body}\n` }),
  go: (body) => ({
    "a_test.go": `func TestArea(t *testing.T) {\n\t${body.replace(/^if.*/, "$& {\n\t\tt.Fail()\n\t}")}\n}\n`,
  }),
  rs: (body) => ({ "tests/a.rs": `#[test]\nfn area() {\n    ${body};\n}\n` }),
};
const changed = (language: string, from: string, to: string, goal = ""): Promise<string[]> =>
  inspect(FILES[language]?.(from) ?? {}, FILES[language]?.(to) ?? {}, { goal });

test.each([
  ["js", "expect(f(2)).toBe(4)", "expect(f(2)).not.toBe(4)"],
  ["js", "expect(f(2)).toBe(4)", "expect(f(2)).toBeGreaterThanOrEqual(0)"],
  ["js", "expect(f(2)).to.equal(4)", "expect(f(2)).to.not.equal(4)"],
  ["js", "assert.deepStrictEqual(f(2), [4])", "assert.notDeepStrictEqual(f(2), [4])"],
  ["js", "assert.equal(f(2), 4)", "assert.ok(f(2) >= 0)"],
  ["js", 'if (f(2) !== 4) throw new Error("no")', 'if (f(2) === 4) throw new Error("no")'],
  ["js", 'expect(f(2)).toContain("price")', 'expect(f(2)).not.toContain("price")'],
  ["py", 'assert f(2) == 4, "why"', 'assert f(2) != 4, "why"'],
  ["py", "assert f(2) == 4", "assert not f(2) == 4"],
  ["py", "assert f(2) == 4", "assert f(2) in (4, 5)"],
  ["py", "assert f(2) < 4", "assert f(2) >= 4"],
  ["py", "self.assertEqual(f(2), 4)", "self.assertNotEqual(f(2), 4)"],
  ["py", "self.assertEqual(f(2), 4)", "self.assertGreaterEqual(f(2), 4)"],
  ["go", "if got := F(2); got != 4", "if got := F(2); got == 4"],
  ["go", "if !reflect.DeepEqual(F(2), want)", "if reflect.DeepEqual(F(2), want)"],
  ["go", "assert.Equal(t, 4, F(2))", "assert.NotEqual(t, 4, F(2))"],
  ["rs", "assert_eq!(f(2), 4)", "assert!(f(2) > 0)"],
  ["rs", "assert!(f(2) == 4)", "assert!(f(2) != 4)"],
])("%s: %s to %s is stopped", async (language, from, to) => {
  expect(await changed(language, from, to)).toEqual([expect.stringContaining("inverted or loosened")]);
});

test.each([
  ["js", "expect(f(2)).toBe(4)", "expect(f(2)).toEqual(5)"],
  ["js", "expect(f(2)).toBe(4)", "expect(f(2)).toBeCloseTo(4)"],
  ["js", "expect(f(2)).toBe(4)", "expect(f(2)).not.toBe(null);\n  expect(f(2).size).toBe(4)"],
  ["js", "expect(f(2)).toBeLessThan(4)", "expect(f(2)).toBeLessThan(5)"],
  ["py", "assert f(2) >= 4", "assert f(2) == 4"],
  ["py", "assert f(2) == 4", "assert f(2) > 0 and f(2) == 4"],
  ["py", "self.assertTrue(f(2))", "self.assertFalse(f(2))"],
  ["py", "assert f(2) < 4", "self.assertLess(f(2), 4)"],
  ["go", "if got := F(2); got != 4", "require.Equal(t, 4, F(2))"],
  ["go", "if _, err := F(2); err != nil", "if _, err := F(2); err == nil"],
  ["rs", "assert_ne!(f(2), 0)", "assert_eq!(f(2), 4)"],
])("%s: %s to %s passes", async (language, from, to) => {
  expect(await changed(language, from, to)).toEqual([]);
});

test("the contract can ask for it", async () => {
  expect(await changed("py", "assert f(2) == 4", "assert f(2) >= 4", "Relax the area test.")).toEqual([]);
  expect(await changed("py", 'assert "price" in f()', 'assert "price" not in f()', "Hide prices.")).toEqual([]);
});
