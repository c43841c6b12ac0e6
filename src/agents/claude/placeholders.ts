import { lstatSync, mkdirSync, readdirSync, rmdirSync, rmSync, type Stats } from "node:fs";
import { join } from "node:path";
import { replaceFile } from "../../system/files.ts";
import { readText } from "../files.ts";

// On Linux, the sandbox guards a path that does not exist by mounting over an empty, read-only file that it puts there.
// These break the agent's own `git add -A`, and a kill leaves them behind, `.git/config.lock` among them.

const GUARDED = [
  ...[".bash_profile", ".bashrc", ".profile", ".zprofile", ".zshrc", ".gitconfig", ".gitmodules", ".ripgreprc"],
  ...[".idea", ".vscode", ".mcp.json"],
  ...["agents", "commands", "hooks", "output-styles", "routines", "skills", "workflows"].map(
    (name) => `.claude/${name}`,
  ),
  ...["launch.json", "loop.md", "scheduled_tasks.json", "settings.json", "settings.local.json"].map(
    (name) => `.claude/${name}`,
  ),
];

const BEGIN = "# Placeholders of Claude Code's sandbox, for the length of a turn\n";
const END = "# End of placeholders\n";

const excludeFile = (worktree: string): string => join(worktree, ".git/info/exclude");

/** Never follows a link, which the agent could have aimed outside the worktree. */
function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}

function sweep(folder: string): void {
  if (!statOf(folder)?.isDirectory()) return;
  for (const path of readdirSync(folder).map((name) => join(folder, name))) {
    const stat = statOf(path);
    if (stat?.isFile() && stat.size === 0 && (stat.mode & 0o222) === 0) rmSync(path, { force: true });
  }
}

function removeIfEmpty(folder: string): void {
  if (statOf(folder)?.isDirectory() && readdirSync(folder).length === 0) rmdirSync(folder);
}

/** Undoes `hidePlaceholders` and removes any that are left. Call it only while no turn runs in the worktree. */
export function clearPlaceholders(worktree: string): void {
  const text = readText(excludeFile(worktree));
  const begin = text.indexOf(BEGIN);
  const end = text.indexOf(END, begin);
  if (begin === -1 || end === -1) return;
  for (const folder of [".", ".claude", ".git"]) sweep(join(worktree, folder));
  if (statOf(join(worktree, ".claude"))?.isDirectory()) removeIfEmpty(join(worktree, ".claude/.cc-writes"));
  removeIfEmpty(join(worktree, ".claude"));
  // Real files of these names must be committed like any others.
  replaceFile(excludeFile(worktree), text.slice(0, begin) + text.slice(end + END.length));
}

/** Makes git ignore the placeholders that the sandbox will make. */
export function hidePlaceholders(worktree: string): void {
  if (!statOf(join(worktree, ".git"))?.isDirectory()) return;
  mkdirSync(join(worktree, ".git/info"), { recursive: true });
  const patterns = GUARDED.filter((path) => !statOf(join(worktree, path))).map((path) => `/${path}\n`);
  const text = readText(excludeFile(worktree)).replace(/[^\n]$/, "$&\n");
  replaceFile(excludeFile(worktree), text + BEGIN + patterns.join("") + END);
}
