import { parse } from "smol-toml";
import { stringify } from "yaml";
import { listOf } from "../core/text.ts";
import { type Commands, dig, RootFiles } from "./ecosystems/ecosystem.ts";
import { nodeCommands } from "./ecosystems/node.ts";
import { pythonCommands } from "./ecosystems/python.ts";
import { joinCommands } from "./settings/commands.ts";

export interface Proposal {
  setup: string | null;
  checks: string[];
  /** The files that it was read from, relative to the root. */
  sources: string[];
}

/** Guesses a checkout's setup and checks from its build files. It runs nothing. */
export function proposeSettings(root: string): Proposal {
  const files = new RootFiles(root);
  const found = [nodeCommands, pythonCommands, cargoCommands, goCommands].flatMap((read) => read(files) ?? []);
  const all = [...found, makeCommands(files, found) ?? []].flat();
  const useful = all.filter(({ setup, checks }) => setup.length + checks.length > 0);
  return {
    setup: joinCommands(useful.flatMap(({ setup }) => setup)),
    checks: useful.flatMap(({ checks }) => checks),
    sources: useful.flatMap(({ sources }) => sources),
  };
}

function cargoCommands(files: RootFiles): Commands | undefined {
  const manifest = files.parse("Cargo.toml", parse);
  if (!manifest) return undefined;
  const check = dig(manifest, "workspace") ? "cargo test --workspace" : "cargo test";
  return { setup: [], checks: [check], sources: ["Cargo.toml"] };
}

function goCommands(files: RootFiles): Commands | undefined {
  if (!/^\s?module\b/m.test(files.text("go.mod") ?? "")) return undefined;
  return { setup: [], checks: ["go test ./...", "go vet ./..."], sources: ["go.mod"] };
}

/** `install` is never proposed: it usually installs the program on the system. */
function makeCommands(files: RootFiles, others: readonly Commands[]): Commands | undefined {
  const name = files.find("GNUmakefile", "Makefile", "makefile");
  const text = name && files.text(name);
  if (!name || !text) return undefined;

  const recipes = new Map<string, string>();
  for (const [, targets = "", recipe = ""] of text.matchAll(/^(\w[\w ./-]*):(?!:?=).*((?:\n\t.*)*)/gm)) {
    for (const target of targets.split(" ")) recipes.set(target, recipe);
  }
  const proposed = new Set(others.flatMap(({ setup, checks }) => [...setup, ...checks]));
  const firstOf = (targets: string[]): string[] => {
    const target = targets.find((each) => recipes.has(each));
    if (target === undefined) return [];
    const steps = recipes.get(target)?.match(/[^\s@].*/g) ?? [];
    const onlyRepeats = steps.length > 0 && steps.every((step) => proposed.has(step.trim()));
    return onlyRepeats ? [] : [`make ${target}`];
  };
  return {
    setup: firstOf(["setup", "deps", "bootstrap"]),
    checks: [["test", "check"], ["lint"], ["typecheck"]].flatMap(firstOf),
    sources: [name],
  };
}

/** The text of a `towline.yaml`. What the proposal lacks is shown as a comment. */
export function renderSettings({ setup, checks, sources }: Proposal, agent: string | null): string {
  const entry = (comment: string, key: string, value: unknown, example: string): string =>
    `# ${comment}\n${value ? stringify({ [key]: value }, { lineWidth: 0 }) : `# ${key}: ${example}\n`}`;
  const origin = sources.length > 0 ? `# Proposed from ${listOf(sources, 10)}.\n` : "";
  return [
    `# Towline's settings for this project. A plan can override each of them.\n${origin}`,
    entry("The agent that works on tasks: claude or codex.", "agent", agent, "claude"),
    entry("Runs in each new worktree, and again when a lock file changes.", "setup", setup, "./scripts/setup.sh"),
    entry(
      "Every task must pass these. With none, it is delivered as unchecked.",
      "checks",
      checks.length > 0 && checks,
      "[make test]",
    ),
  ].join("\n");
}
