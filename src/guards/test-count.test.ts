import { expect, test } from "vitest";
import { countTests } from "./test-count.ts";

const goEvent = (action: string, name?: string): string => JSON.stringify({ Action: action, Package: "a", Test: name });

test.each([
  ["node:test, TAP", "# tests 5\n# suites 1\n# pass 3\n# fail 1\n# skipped 1", 4],
  ["node:test, spec", "\x1b[34mℹ tests 5\x1b[39m\r\n\x1b[34mℹ pass 5\x1b[39m\r\nℹ fail 0", 5],
  ["Jest", "Test Suites: 2 passed, 2 total\nTests:       1 failed, 2 skipped, 7 passed, 10 total", 8],
  ["Jest, with none", "No tests found, exiting with code 0", 0],
  ["Vitest", " Test Files  3 passed (3)\n\x1b[2m      Tests \x1b[22m \x1b[32m12 passed\x1b[39m | 1 skipped (13)", 12],
  ["Mocha", "  6 passing (12ms)\n  2 pending\n  1 failing", 7],
  ["AVA", "  4 tests passed\n  1 test skipped", 4],
  ["Bun", " 9 pass\n 2 skip\n 0 fail\nRan 11 tests across 2 files. [20.00ms]", 9],
  ["pytest", "===== 1 failed, 4 passed, 2 skipped, 1 xfailed in 0.12s =====", 5],
  ["pytest -q", "4 passed, 1 deselected in 61.00s (0:01:01)", 4],
  ["unittest", "Ran 5 tests in 0.001s\n\nOK (skipped=2)", 3],
  ["go test -v", "--- PASS: TestA (0.00s)\n    --- PASS: TestA/x (0.00s)\n--- SKIP: TestB (0.00s)\nok  \ta\t0.1s", 2],
  ["go test -json", [goEvent("run", "TestA"), goEvent("pass", "TestA"), goEvent("pass")].join("\n"), 1],
  ["go test", "ok  \ta\t(cached)\nok  \tb\t0.1s [no tests to run]\n?   \tc\t[no test files]", 1],
  ["cargo test", "test result: ok. 3 passed; 0 failed; 1 ignored\ntest result: ok. 2 passed; 0 failed; 0 ignored", 5],
  [
    "nextest",
    "Starting 3 tests across 1 binary\ntest result: FAILED. 0 passed; 1 failed\nSummary [ 0.01s] 3 tests run: 2 passed, 1 failed, 1 skipped",
    3,
  ],
  ["workspaces", "packages/a test:  Tests  2 passed (2)\nb:test: Tests: 3 passed, 3 total", 5],
  ["a linter", "Checked 12 files in 30ms. 3 checks passed.", null],
])("%s", (_runner, log, count) => {
  expect(countTests(log)).toBe(count);
});
