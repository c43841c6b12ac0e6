import { nameOf } from "../paths.ts";
import type { Setting } from "./formats.ts";

/** Files that configure one tool. */
const OWN_FILES: [RegExp, string][] = [
  [/^jest\.config\./, "jest"],
  [/^vite(?:st)?\.(?:config|workspace)\./, "vitest"],
  [/^\.mocharc/, "mocha"],
  [/^ava\.config\./, "ava"],
  [/^playwright\.config\./, "playwright"],
  [/^\.(?:nyc|c8)rc|^nyc\.config\./, "c8"],
  [/^[tj]sconfig.*\.json$/, "tsc"],
  [/^\.eslint(?:rc|ignore)|^eslint\.config\./, "eslint"],
  [/^biome\.jsonc?$/, "biome"],
  [/^\.npmrc$|^\.yarnrc\.yml$/, "npm"],
  [/^\.?pytest\.(?:ini|toml)$/, "pytest"],
  [/^\.coveragerc$/, "coverage"],
  [/^\.?mypy\.ini$/, "mypy"],
  [/^pyrightconfig\.json$/, "pyright"],
  [/^\.?ruff\.toml$/, "ruff"],
  [/^\.flake8$/, "flake8"],
  [/^\.pylintrc$/, "pylint"],
  [/^\.golangci\./, "golangci-lint"],
  [/^Cargo\.toml$|^nextest\.toml$/, "cargo"],
];
/** Files that hold a section for each tool. */
const SHARED_FILES = /^(?:package\.json|pyproject\.toml|setup\.cfg|tox\.ini)$/;
const SECTION =
  /^(?:tool:)?(jest|mocha|ava|c8|nyc|eslint|pytest|coverage|mypy|pyright|ruff|flake8|pylint|workspaces)(?:Config$|[:-]|$)/;
/** Sections that only wrap a tool's settings, and differ between its files. */
const WRAPPING = /^(?:|tool|ini_options|pytest|mypy|flake8|lint|compilerOptions)$/;

/** A tool's configuration counts if the checks run something that matches. */
const RUN_BY: Record<string, RegExp> = {
  tsc: /tsc\b|tsgo/,
  eslint: /eslint|next lint/,
  biome: /biome/,
  mypy: /mypy/,
  pyright: /pyright/,
  ruff: /ruff/,
  flake8: /flake8/,
  pylint: /pylint/,
  "golangci-lint": /golangci/,
  cargo: /cargo/,
  playwright: /playwright/,
  workspaces: /--workspaces|-ws\b|turbo|lerna/,
};

const isCargoConfig = (path: string): boolean => /(?:^|\/)\.cargo\/config\.toml$/.test(path);
const ownerOf = (path: string): string | undefined =>
  isCargoConfig(path) ? "cargo" : OWN_FILES.find(([name]) => name.test(nameOf(path)))?.[1];

export const isConfig = (path: string): boolean => ownerOf(path) !== undefined || SHARED_FILES.test(nameOf(path));

/** Test runners are started in too many ways to tell, so theirs always count. */
export const isRun = (tool: string, commands: string): boolean => RUN_BY[tool]?.test(commands) ?? true;

/** The settings of a file by tool, with keys that are the same in whichever of the tool's files they stand. */
export function byTool(path: string, settings: readonly Setting[]): (Setting & { tool: string })[] {
  const owner = ownerOf(path);
  return settings.flatMap((setting) => {
    const keys = setting.keys[0] === "tool" ? setting.keys.slice(1) : setting.keys;
    const tool = owner ?? SECTION.exec(keys[0] ?? "")?.[1]?.replace("nyc", "c8");
    if (!tool || (tool === "vitest" && /^vite\./.test(nameOf(path)) && keys[0] !== "test")) return [];
    if (
      tool === "cargo" &&
      keys.some((key) => /dependencies$|^(?:package|features|patch)$/.test(key)) &&
      !/^auto/.test(keys.at(-1) ?? "")
    )
      return [];
    const own = owner || tool === "workspaces" ? keys : [(keys[0] ?? "").replace(SECTION, ""), ...keys.slice(1)];
    return [{ ...setting, tool, keys: own.filter((key) => !WRAPPING.test(key)) }];
  });
}
