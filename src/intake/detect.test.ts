import { expect, test } from "vitest";
import { proposeSettings, renderSettings } from "./detect.ts";
import { type Files, folderWith, read } from "./fixtures/folder.ts";

const manifest = (fields: object = {}): string =>
  JSON.stringify({ scripts: { test: "vitest run" }, devDependencies: { vitest: "4" }, ...fields });
const scripts = (all: Record<string, string>): Files => ({ "package.json": JSON.stringify({ scripts: all }) });
const PYTHON = '[project]\nname = "a"\n[project.optional-dependencies]\ndev = ["pytest>=8"]\n[tool.ruff]\n';

test.each<[string, Files, string | null, string[]]>([
  ["nothing", {}, null, []],
  ["npm", { "package.json": `\ufeff${manifest()}`, "package-lock.json": "" }, "npm ci", ["npm test"]],
  ["no lock file", { "package.json": manifest() }, "npm install --no-package-lock", ["npm test"]],
  ["pnpm", { "package.json": manifest(), "pnpm-lock.yaml": "" }, "pnpm install --frozen-lockfile", ["pnpm test"]],
  ["bun", { "package.json": manifest(), "bun.lock": "" }, "bun install --frozen-lockfile", ["bun run test"]],
  [
    "packageManager",
    { "package.json": manifest({ packageManager: "yarn@4.1.0" }), "yarn.lock": "", "pnpm-lock.yaml": "" },
    "yarn install --immutable",
    ["yarn test"],
  ],
  ["npm's placeholder", scripts({ test: 'echo "Error: no test specified" && exit 1' }), null, []],
  [
    "watch scripts",
    scripts({ test: "jest --watchAll", "test:ci": "jest --watchAll=false", lint: "eslint .", typecheck: "tsc -w" }),
    null,
    ["npm run test:ci", "npm run lint"],
  ],
  [
    "uv",
    { "pyproject.toml": PYTHON, "uv.lock": "" },
    "uv sync --locked --extra dev",
    ["uv run pytest", "uv run --with ruff ruff check ."],
  ],
  [
    "poetry",
    { "pyproject.toml": "[tool.poetry]\n[tool.mypy]", "poetry.lock": "" },
    "poetry install",
    ["poetry run mypy ."],
  ],
  [
    "pip",
    { "pyproject.toml": PYTHON },
    "python3 -m venv .venv && echo '*' > .venv/.gitignore && .venv/bin/pip install -e '.[dev]' pytest ruff",
    [".venv/bin/python -m pytest", ".venv/bin/python -m ruff check ."],
  ],
  ["a Makefile", { Makefile: "lint := x\ninstall:\ndeps:\r\n\tx\r\nall check: a\n" }, "make deps", ["make check"]],
  ["broken files", { "package.json": "{", "pyproject.toml": "[", "Cargo.toml/x": "", "go.mod": "" }, null, []],
])("proposes settings for %s", (_name, files, setup, checks) => {
  expect(proposeSettings(folderWith(files))).toMatchObject({ setup, checks });
});

test("ecosystems combine, less a make target that only repeats one", () => {
  const files = { "Cargo.toml": "[workspace]", "go.mod": "module a", Makefile: "test:\n\t@go test ./...\nlint:\n\tx" };
  expect(proposeSettings(folderWith(files))).toEqual({
    setup: null,
    checks: ["cargo test --workspace", "go test ./...", "go vet ./...", "make lint"],
    sources: ["Cargo.toml", "go.mod", "Makefile"],
  });
});

test.each([
  [{ setup: "echo '*' > a: b # c", checks: ["true", "! grep x"], sources: ["Makefile"] }, "claude"],
  [{ setup: null, checks: [], sources: [] }, null],
])("rendered settings read back as they were proposed (%#)", async (proposal, agent) => {
  const { tasks } = await read({ "plan.yaml": "tasks: a", "towline.yaml": renderSettings(proposal, agent) });
  const { setup, checks } = proposal;
  expect(tasks[0]?.settings).toMatchObject({ setup, checks, agent: { name: agent ?? "codex" } });
});
