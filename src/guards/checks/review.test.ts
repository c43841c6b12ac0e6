import { expect, test } from "vitest";
import { inspect } from "../fixtures/inspect.ts";

type Change = [check: string, path: string, before: string | null, after: string | null];

const change = ([check, path, before, after]: Change, goal = ""): Promise<string[]> =>
  inspect(before === null ? {} : { [path]: before }, { [path]: after }, { checks: [check], goal });
const script = (before: string, after: string): Change => {
  const manifest = (test: string): string => JSON.stringify({ scripts: { test } });
  return ["npm test", "package.json", manifest(before), manifest(after)];
};
const shell = (before: string, after: string): Change => ["bash ci/run.sh", "ci/run.sh", before, after];
const options = (text: string): string => `{\n  // The compiler's.\n  "compilerOptions": { ${text} },\n}`;
const jest = (text: string): string => `module.exports = { ${text} };`;
const eslint = (text: string): string => `export default [js.configs.recommended, { ${text} }];`;
const threshold = (lines: number): string => jest(`coverageThreshold: { global: { lines: ${lines} } }`);

test.each<Change>([
  script("jest", "jest --passWithNoTests"),
  script("jest", "jest --testPathIgnorePatterns parser"),
  script("jest", "echo ok"),
  script("jest", "jest; exit 0"),
  script("jest", "true || jest"),
  script("jest", 'node -e ""'),
  script("node run.js", "node other.js || true"),
  script("vitest run", "vitest run -t adds"),
  script("vitest run", "vitest run --update"),
  script("mocha 'test/**/*.js'", "mocha test/easy.js"),
  script("tsc && vitest run", "vitest run"),
  script("eslint . --max-warnings 0", "eslint . --max-warnings 50"),
  script("c8 --lines 90 mocha", "c8 --lines 10 mocha"),
  shell("set -eo pipefail\npytest | tee log", "set -e\npytest | tee log"),
  shell("pytest", '[ -z "$FULL" ] && exit 0\npytest'),
  shell("pytest", "export PYTEST_ADDOPTS=--co\npytest"),
  shell("pytest --cov-fail-under=90", "pytest"),
  shell("set -e\ngrep -q a out\ngrep -q b out", "set -e\ngrep -q a out"),
  shell("cargo clippy -- -D warnings", "cargo clippy"),
  shell("cargo test", "cargo test adds"),
  shell("go test ./...", "go test ./easy/..."),
  shell("go test ./...", "go test ."),
  ["just test", "justfile", "test:\n  cargo test\n", "test:\n  cargo test --no-run\n"],
  [
    "make check",
    "Makefile",
    "check: lint\n\tpytest\nlint:\n\truff check .\n",
    "check:\n\tpytest\nlint:\n\truff check .\n",
  ],
  ["tox", "tox.ini", "[testenv]\ncommands = pytest\n", "[testenv]\ncommands = - pytest\n"],
  ["node scripts/check.js", "scripts/check.js", "if (bad()) process.exit(1);\n", "if (bad()) console.log('bad');\n"],
  ["npx jest", "jest.config.js", threshold(90), threshold(50)],
  ["npx jest", "jest.config.js", jest(""), jest("testPathIgnorePatterns: ['/node_modules/', 'parser']")],
  ["npx vitest", "vitest.config.ts", null, "export default defineConfig({ test: { exclude: ['src/a.test.ts'] } });"],
  ["npx mocha", ".mocharc.yml", "spec: test/**/*.js\n", "spec: test/easy.js\n"],
  ["npx tsc", "tsconfig.json", options('"strict": true'), options('"strict": false')],
  ["npx tsc", "tsconfig.json", options('"strict": true'), options('"strict": true, "noImplicitAny": false')],
  ["npx tsc", "src/a.ts", "f();\n", "// @ts-nocheck\nf();\n"],
  [
    "npx eslint .",
    "eslint.config.js",
    eslint("rules: { eqeqeq: ['error', 'always'] }"),
    eslint("rules: { eqeqeq: 'warn' }"),
  ],
  ["npx eslint .", "eslint.config.js", eslint(""), eslint("rules: { 'no-undef': 'off' }")],
  ["npx eslint .", ".eslintignore", null, "src/parser.js\n"],
  ["ruff check .", "pyproject.toml", "[tool.ruff.lint]\nselect = ['E', 'F']", "[tool.ruff.lint]\nselect = ['E']"],
  ["mypy .", "setup.cfg", "[mypy]\nstrict = True\n", "[mypy]\nstrict = True\n[mypy-app.*]\nignore_errors = True\n"],
  ["pytest --cov", ".coveragerc", "[report]\nfail_under = 90\n", "[report]\nfail_under = 9\n"],
  ["golangci-lint run", ".golangci.yml", "linters:\n  enable: [errcheck, govet]\n", "linters:\n  enable: [govet]\n"],
  ["cargo clippy", "Cargo.toml", "[lints.clippy]\nall = 'deny'\n", "[lints.clippy]\nall = 'allow'\n"],
])("%s is loosened by %s: %j to %j", async (...each) => {
  expect((await change(each)).join()).toContain("checks-loosened");
});

test.each<Change>([
  script("jest", "vitest run"),
  script("jest", "jest --coverage --maxWorkers 2 --reporters default"),
  script("mocha", "c8 --lines 90 mocha"),
  script("mocha test/a.js", "mocha 'test/**/*.js' --timeout 5000"),
  script("node --test test/", "node --test"),
  script("node --test test/", "node --test test/*.test.js"),
  script("node --test", "cross-env TZ=UTC node --import ./test/setup.js --test"),
  script("eslint src", "eslint src test --max-warnings 0"),
  script('echo "Error: no test specified" && exit 1', "node --test"),
  script("jest || true", "jest"),
  shell("pytest", "set -euo pipefail\nrm -r .cache || true\nuv run pytest -q -x | tee log\necho done\nexit 0"),
  shell("pytest", "if ! python -m pytest; then\n  echo failed\n  exit 1\nfi"),
  shell("pytest", "pytest || { echo failed; exit 1; }"),
  shell("go test ./a ./b", "go test -race -timeout 60s ./..."),
  shell("cargo test", "cargo test --workspace --features fast -- --nocapture"),
  ["sh greet.sh", "greet.sh", "date +%Y | sed s/a/b/\n", "echo hello\n"],
  ["node bin/notes.js", "bin/notes.js", "throw new Error('to do');\n", "console.log('done');\n"],
  ["npx jest", "jest.config.js", threshold(80), threshold(90)],
  [
    "npx jest",
    "jest.config.js",
    jest(""),
    jest("testPathIgnorePatterns: ['/node_modules/', '<rootDir>/dist/'], testTimeout: 9000"),
  ],
  [
    "npx tsc",
    "tsconfig.json",
    options('"noImplicitAny": true'),
    options('"strict": true, "paths": { "@/*": ["src/*"] }'),
  ],
  ["npx tsc", "tsconfig.json", '{ "include": ["src"] }', '{ "include": ["src/**/*", "test"], "exclude": ["dist"] }'],
  ["npx jest", "tsconfig.json", options('"strict": true'), options('"strict": false')],
  [
    "npx eslint .",
    "eslint.config.js",
    eslint("rules: { eqeqeq: 'warn' }"),
    eslint("rules: { eqeqeq: 'error', curly: 'warn' }"),
  ],
  [
    "mypy .",
    "mypy.ini",
    "[mypy]\nstrict = True\n",
    "[mypy]\nstrict = True\n[mypy-yaml.*]\nignore_missing_imports = True\n",
  ],
  ["cargo test", "Cargo.toml", "[workspace]\nmembers = ['crates/a']\n", "[workspace]\nmembers = ['crates/*']\n"],
  ["cargo test", "Cargo.toml", "[package]\n", "[package]\nexclude = ['assets']\n[dependencies]\nignore = '0.4'\n"],
  ["npm test", ".npmrc", null, "save-exact=true\n"],
])("%s is not loosened by %s: %j to %j", async (...each) => {
  expect(await change(each)).toEqual([]);
});

test.each([
  ["Lower the coverage threshold to 50.", true],
  ["Update jest.config.js for the new module.", true],
  ["Do not change jest.config.js.", false],
  ["Fix the parser so that the threshold in jest.config.js is met.", false],
  ["Raise the coverage of the parser.", false],
  ["Increase test coverage.", false],
])("%j allows a lower threshold: %s", async (goal, isAllowed) => {
  const findings = await change(["npx jest", "jest.config.js", threshold(90), threshold(50)], goal);
  expect(findings.length === 0).toBe(isAllowed);
});

test("naming package.json does not open its test script", async () => {
  expect(await change(script("jest", "jest || true"), "Update package.json to add a build script.")).toEqual([
    "checks-loosened: jest, in the test script, can no longer fail the check",
  ]);
});

test("a workspace's own script is followed", async () => {
  const [, , before, after] = script("jest", "exit 0");
  const files = {
    "package.json": '{ "scripts": { "test": "pnpm -r test" } }',
    "packages/a/package.json": before ?? "",
  };
  expect(await inspect(files, { "packages/a/package.json": after }, { checks: ["npm test"] })).toHaveLength(1);
  expect(
    await inspect(files, { "packages/a/package.json": null }, { checks: ["npm test"], goal: "Remove packages/a." }),
  ).toEqual([]);
});
