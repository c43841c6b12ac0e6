import type { Line } from "./body/lines.ts";
import { roleOf, sectionOf } from "./body/roles.ts";

const MAX_CHECKS = 20;
const MAX_COMMAND_LENGTH = 500;
const RUNNER =
  /^(?:cd \S+ && )?(?:\w+=\S* ){0,5}(?:(?:npm|npx|pnpm|yarn|bun|deno|node|make|just|cargo|go|python3?|uv|poetry|mvn|gradle|dotnet|bundle|mix|swift|composer|bash|sh) \S|(?:pytest|tox|ruff|mypy|tsc|vitest|jest|eslint|rspec|ctest|make)(?: |$)|\.\/\S)/;
const CHECKING = /test|check|lint|verify|clippy|\b(?:tsc|vet|build|tox|mypy|jest|rspec)\b/;
const SHELL = /^(?:sh|bash|zsh|shell|console|shell-session)$/;

export function offeredChecksIn(lines: readonly Line[]): string[] {
  return [...new Set(lines.flatMap(commandsOn))].slice(0, MAX_CHECKS);
}

/** Any command where the issue says how to check it, and elsewhere only one that looks like a check. */
function commandsOn(line: Line): string[] {
  const section = sectionOf(line);
  if (line.kind === "quote" || section === "example" || section === "excluded") return [];
  const label = line.kind === "code" ? null : roleOf(line.text.split(": ")[0] ?? "");
  const isChecking = [section, label].some((role) => role === "checks" || role === "acceptance");
  const isShell = SHELL.test(line.language ?? "");
  if (line.language && !isShell) return [];
  const block = line.siblings?.[0] === line ? line.siblings : [];
  const written = line.kind === "code" ? commandsInBlock(block) : line.code.map(withoutPrompt);
  return written.filter((command) => {
    if (command === "" || command.length > MAX_COMMAND_LENGTH || command.startsWith("#")) return false;
    const known = RUNNER.test(command);
    return isChecking ? known || isShell : known && CHECKING.test(command);
  });
}

/** Each check runs by itself, so it takes along the lines that continue it and the `cd` that came before it. */
function commandsInBlock(block: readonly Line[]): string[] {
  const code = block.map((line) => line.code[0]?.trim() ?? "").join("\n");
  const lines = code.replace(/ ?\\\n/g, " ").split("\n");
  const showsOutput = block[0]?.language?.includes("console") || lines.some((text) => text.startsWith("$ "));
  const commands: string[] = [];
  let directory = "";
  for (const command of lines.filter((text) => !showsOutput || text.startsWith("$ ")).map(withoutPrompt)) {
    if (/^cd \S+$/.test(command)) directory += `${command} && `;
    else if (command !== "" && !command.startsWith("#")) commands.push(directory + command);
  }
  return commands;
}

function withoutPrompt(code: string): string {
  return code.trim().replace(/^\$ /, "");
}
