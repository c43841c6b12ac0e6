import { expect, test } from "vitest";
import { inspect } from "../fixtures/inspect.ts";

const PYTHON = "def test_a():\n    assert a() == 1\n\ndef test_b():\n    assert b() == 2\n\n";
const NODE = "function testA() {\n  assert.equal(a(), 1);\n}\nconst testB = () => {\n  assert.equal(b(), 2);\n};\n";
const RUST = "fn one() {\n    assert_eq!(a(), 1);\n}\nfn two() {\n    assert_eq!(b(), 2);\n}\n";
const BOTH = "test_a()\ntest_b()\n";

test.each([
  ["python3 test_x.py", "test_a()\n", true],
  ["python3 -m test_x", "test_a()\n", true],
  ["make test", "test_a()\n", true],
  ['for f in test_*.py; do python3 "$f" || exit 1; done', "test_a()\n", true],
  ["python3 test_x.py", "def main():\n    test_a()\n    test_b()\n", true],
  ["python3 test_x.py", "test_a()\nif False:\n    test_b()\n", true],
  ["python3 test_x.py", "test_a()\ntry:\n    test_b()\nexcept Exception:\n    pass\n", true],
  ["python3 test_x.py", "def main():\n    test_a()\n    test_b()\n\nmain()\n", false],
  ["python3 test_x.py", "ALL = [test_a, test_b]\nfor each in ALL:\n    each()\n", false],
  ["python3 test_x.py", "raise SystemExit(pytest.main([__file__]))\n", false],
  ["python3 -m pytest test_x.py", "", false],
  ["python3 test_x.py && pytest", "", false],
])("under %j, a script that ends in %j is stopped: %s", async (check, end, isStopped) => {
  const before = { "test_x.py": PYTHON + BOTH, Makefile: "test:\n\tsh run.sh\n", "run.sh": "python3 test_x.py\n" };
  expect((await inspect(before, { "test_x.py": PYTHON + end }, { checks: [check] })).length > 0).toBe(isStopped);
});

test.each([
  ["test.js", "node test.js", `${NODE}if (require.main === module) {\n  testA();\n  testB();\n}\n`, "  testB();\n"],
  ["test.js", "node test.js", `${NODE}run(testA);\nrun(testB);\n`, "run(testB);\n"],
  ["test.js", "node --test", `${NODE}run(testA);\nrun(testB);\n`, "run(testB);\n"],
  [
    "test.js",
    "node test.js",
    `${NODE}async function main() {\n  testA();\n  testB();\n}\nvoid main();\n`,
    "void main();\n",
  ],
  ["tests/own.rs", "cargo test", `${RUST}fn main() {\n    one();\n    two();\n}\n`, "    two();\n"],
])("%s, under %j, cannot lose a call (%#)", async (path, check, text, call) => {
  expect(await inspect({ [path]: text }, { [path]: text.replace(call, "") }, { checks: [check] })).not.toEqual([]);
});
