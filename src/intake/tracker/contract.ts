import { oneLine } from "../../core/text.ts";
import type { IssueTask } from "../../core/work.ts";
import { bare } from "./body/inline.ts";
import type { Body, Line } from "./body/lines.ts";
import { roleOf, sectionOf } from "./body/roles.ts";

const MAX_CHECKS = 20;
const MAX_COMMAND_LENGTH = 500;
const RUNNER =
  /^(?:\w+=\S* ){0,5}(?:(?:npm|npx|pnpm|yarn|bun|deno|node|make|just|cargo|go|python3?|uv|poetry|mvn|gradle|dotnet|bundle|mix|swift|composer|bash|sh) \S|(?:pytest|tox|ruff|mypy|tsc|vitest|jest|eslint|rspec|ctest|make)(?: |$)|\.\/\S)/;
const CHECKING = /test|check|lint|verify|clippy|\b(?:tsc|vet|build|tox|mypy|jest|rspec)\b/;
const SHELL = /^(?:sh|bash|zsh|shell|console|shell-session)$/;
const TICK = /^(\s*(?:[-*+]|\d{1,9}[.)])\s+)\[[xX]\]/;

/** The goal is the body as written, less its acceptance and the lines that only link it to other issues. */
export function contractOf({ source, lines }: Body): Pick<IssueTask, "goal" | "acceptance" | "offeredChecks"> {
  const criteria = criteriaIn(lines);
  const cut = new Set<number>();
  const inUse = new Set(lines.flatMap((line) => (criteria.has(line) ? [] : line.under)));
  for (const line of lines) {
    const isEmptied = line.role === "acceptance" && line.kind === "heading" && !inUse.has(line);
    if (criteria.has(line) || isEmptied || onlyLinks(line))
      for (let at = line.first; at <= line.last; at++) cut.add(at);
  }
  const kept = source.filter((_, at) => !cut.has(at)).map((text) => text.replace(TICK, "$1[ ]").trimEnd());

  const acceptance: string[] = [];
  let previous: Line | undefined;
  for (const line of criteria) {
    const written = source.slice(line.first, line.last + 1).join(" ");
    const text = oneLine(written.replace(/^\s*(?:(?:[-*+]|\d{1,9}[.)])\s+)?(?:\[[ xX]\]\s+)?/, ""), written.length);
    const isWrapped = line.kind === "text" && previous?.last === line.first - 1;
    previous = line;
    acceptance.push(isWrapped ? `${acceptance.pop()} ${text}` : text);
  }
  return {
    goal: withoutComments(kept.join("\n"))
      .replace(/\n{3,}/g, "\n\n")
      .trim(),
    acceptance,
    offeredChecks: [...new Set(lines.flatMap(commandsOn))].slice(0, MAX_CHECKS),
  };
}

/** The acceptance section, or else the boxes to tick that belong to no section with another purpose. */
function criteriaIn(lines: readonly Line[]): Set<Line> {
  const prose = lines.filter(({ kind, text }) => (kind === "item" || kind === "text") && text !== "");
  const isInline = ({ role, text, kind }: Line): boolean =>
    role === "acceptance" && kind === "text" && /: ./.test(text);
  const stated = prose.filter((line) => isInline(line) || line.under.some(({ role }) => role === "acceptance"));
  const isBox = (line: Line): boolean => line.checkbox === true && [null, "work", "checks"].includes(sectionOf(line));
  return new Set(stated.length > 0 ? stated : prose.filter((line) => isBox(line) || line.under.some(isBox)));
}

function onlyLinks(line: Line): boolean {
  if (line.kind === "code" || line.kind === "row" || line.text.length > 200) return false;
  const linking = ["prerequisites", "dependents", "parent"];
  const words = bare(line.text.replace(/[\w./-]*#\d+|\b(?:and|none)\b/gi, ""));
  if (words === "") return linking.includes(sectionOf(line) ?? "");
  return linking.includes(roleOf(words) ?? "");
}

/** What a template hides from the issue's readers is hidden from the agent too. Code keeps its comments. */
function withoutComments(text: string): string {
  let fenced = false;
  let hidden = false;
  const kept = text.split("\n").flatMap((line) => {
    if (!hidden && /^\s*(?:```|~~~)/.test(line)) fenced = !fenced;
    if (!fenced && line.trimStart().startsWith("<!--")) hidden = true;
    if (!hidden) return [line];
    const end = line.indexOf("-->");
    hidden = end < 0;
    return hidden ? [] : [line.slice(end + 3)];
  });
  return kept.join("\n");
}

/** Any command where the issue says how to check it, and elsewhere only one that looks like a check. */
function commandsOn(line: Line): string[] {
  const section = sectionOf(line);
  if (line.kind === "quote" || section === "example" || section === "excluded") return [];
  const isChecking = section === "checks" || section === "acceptance";
  const isShell = SHELL.test(line.language ?? "");
  if (line.language && !isShell) return [];
  const written = line.kind === "code" ? continued(line) : line.code;
  return written.flatMap((code) => {
    const command = code.trim().replace(/^\$ /, "");
    const isOutput = line.language?.includes("console") && command === code.trim();
    if (command === "" || command.length > MAX_COMMAND_LENGTH || command.startsWith("#") || isOutput) return [];
    const known = RUNNER.test(command);
    return (isChecking ? known || isShell : known && CHECKING.test(command)) ? [command] : [];
  });
}

/** A command with the lines that its backslashes continue it on, given once. */
function continued(line: Line): string[] {
  const block = line.siblings ?? [line];
  const codeAt = (index: number): string => block[index]?.code[0]?.trim() ?? "";
  let at = line.first - (block[0]?.first ?? 0);
  if (codeAt(at - 1).endsWith("\\")) return [];
  const parts: string[] = [];
  while (codeAt(at).endsWith("\\")) parts.push(codeAt(at++).slice(0, -1).trim());
  return [[...parts, codeAt(at)].join(" ")];
}
