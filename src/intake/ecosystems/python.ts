import { parse } from "smol-toml";
import { type Commands, dig, type RootFiles } from "./ecosystem.ts";

const TOOLS = [
  { name: "pytest", command: "pytest", files: ["pytest.ini", "conftest.py", "tests/conftest.py"] },
  { name: "ruff", command: "ruff check .", files: ["ruff.toml", ".ruff.toml"] },
  { name: "mypy", command: "mypy .", files: ["mypy.ini", ".mypy.ini"] },
];

const DEVELOPMENT_EXTRAS = ["dev", "test", "tests", "testing", "lint"];

export function pythonCommands(files: RootFiles): Commands | undefined {
  const project = files.parse("pyproject.toml", parse);
  if (!project) return undefined;

  const extras = DEVELOPMENT_EXTRAS.filter((name) => dig(project, "project", "optional-dependencies", name));
  const isDeclared = (name: string): boolean => new RegExp(`"${name}(?![\\w-])`).test(dependenciesOf(project));
  const tools = TOOLS.filter(
    // pytest needs no configuration, so depending on it is enough.
    ({ name, files: own }) =>
      dig(project, "tool", name) || files.find(...own) || (name === "pytest" && isDeclared(name)),
  ).map(({ name, command }) => ({
    name,
    command: name === "mypy" && dig(project, "tool", "mypy", "files") ? "mypy" : command,
  }));

  if (files.find("uv.lock")) {
    return {
      setup: [["uv sync --locked", ...extras.map((extra) => `--extra ${extra}`)].join(" ")],
      checks: tools.map(({ name, command }) => `uv run ${isDeclared(name) ? "" : `--with ${name} `}${command}`),
      sources: ["pyproject.toml", "uv.lock"],
    };
  }

  const lock = files.find("poetry.lock");
  if (lock || dig(project, "tool", "poetry")) {
    const install = ["poetry install", ...extras.map((extra) => `--extras ${extra}`)].join(" ");
    return {
      // A lock file that the project does not keep would end up in every task's commit.
      setup: lock ? [install] : [install, "rm -f poetry.lock"],
      checks: tools.map(({ command }) => `poetry run ${command}`),
      sources: lock ? ["pyproject.toml", lock] : ["pyproject.toml"],
    };
  }

  const requirements = ["requirements.txt", "requirements-dev.txt"].filter((name) => files.find(name));
  const isPackage = dig(project, "project") || dig(project, "build-system") || files.find("setup.py");
  const packages = [
    ...(isPackage ? [extras.length > 0 ? `-e '.[${extras.join(",")}]'` : "-e ."] : []),
    ...requirements.map((name) => `-r ${name}`),
    ...tools.map(({ name }) => name),
  ];
  // The environment ignores itself, so it is never committed.
  const setup = ["python3 -m venv .venv", "echo '*' > .venv/.gitignore", `.venv/bin/pip install ${packages.join(" ")}`];
  return {
    setup: packages.length > 0 ? setup : [],
    checks: tools.map(({ command }) => `.venv/bin/python -m ${command}`),
    sources: ["pyproject.toml", ...requirements],
  };
}

/** Every table that can name a dependency, as text to search. */
function dependenciesOf(project: unknown): string {
  return JSON.stringify([
    dig(project, "project", "dependencies"),
    dig(project, "project", "optional-dependencies"),
    dig(project, "dependency-groups"),
    dig(project, "tool", "uv", "dev-dependencies"),
    dig(project, "tool", "poetry"),
  ]);
}
