import { oneLine } from "../../core/text.ts";
import type { IssueTask } from "../../core/work.ts";
import { bare } from "./body/inline.ts";
import { NOTHING } from "./body/keywords.ts";
import { type Body, LIST_MARKER, type Line } from "./body/lines.ts";
import { roleOf, sectionOf } from "./body/roles.ts";
import { offeredChecksIn } from "./checks.ts";

/** A box that the issue's author ticks to file it. */
const PLEDGE = /^I(?:['’]\w+)? /;
const CODE_OR_COMMENT = /`[^`]*`|<!--.*?(?:-->|$)/g;
const TICK = /^(\s*(?:[-*+]|\d{1,9}[.)])\s+)\[[xX]\]/;

/** The goal is the body as written, less its acceptance and the lines that only link it to other issues. */
export function contractOf({ source, lines }: Body): Pick<IssueTask, "goal" | "acceptance" | "offeredChecks"> {
  const criteria = criteriaIn(lines);
  const gone = new Set(lines.filter((line) => criteria.has(line) || onlyLinks(line)));
  // A label goes only when all that it labels does.
  const inUse = new Set(lines.flatMap((line) => (gone.has(line) ? [] : line.under)));
  const cut = new Set<number>();
  for (const line of lines) {
    const isLabel = line.role === "acceptance" && (line.kind === "heading" || line.text.endsWith(":"));
    if (!(gone.has(line) || isLabel) || inUse.has(line) || line.evidence.startsWith("<")) continue;
    for (let at = line.first; at <= line.last; at++) cut.add(at);
  }
  const kept = source.filter((_, at) => !cut.has(at)).map((text) => text.replace(TICK, "$1[ ]").trimEnd());

  const acceptance: string[] = [];
  let previous: Line | undefined;
  for (const line of criteria) {
    const written = source.slice(line.first, line.last + 1).join(" ");
    const text = oneLine(written.replace(LIST_MARKER, ""), written.length);
    const isWrapped = line.kind === "text" && previous?.last === line.first - 1;
    previous = line;
    acceptance.push(isWrapped ? `${acceptance.pop()} ${text}` : text);
  }
  return {
    goal: withoutComments(kept.join("\n"))
      .replace(/\n{3,}/g, "\n\n")
      .trim(),
    acceptance,
    offeredChecks: offeredChecksIn(lines),
  };
}

/** The acceptance section, or else the boxes to tick that belong to no section with another purpose. */
function criteriaIn(lines: readonly Line[]): Set<Line> {
  const prose = lines.filter(({ kind, text }) => (kind === "item" || kind === "text") && text !== "");
  const isInline = ({ role, text, kind }: Line): boolean =>
    role === "acceptance" && kind === "text" && /: ./.test(text);
  const stated = prose.filter((line) => isInline(line) || line.under.some(({ role }) => role === "acceptance"));
  const isBox = (line: Line): boolean =>
    line.checkbox === true && !PLEDGE.test(line.text) && [null, "work", "checks"].includes(sectionOf(line));
  return new Set(stated.length > 0 ? stated : prose.filter((line) => isBox(line) || line.under.some(isBox)));
}

function onlyLinks(line: Line): boolean {
  if (line.kind === "code" || line.kind === "row" || line.text.length > 200) return false;
  const linking = ["prerequisites", "dependents", "parent"];
  const words = bare(line.text.replace(/[\w./-]*#\d+|\b(?:and|none)\b/gi, ""));
  const isEntry = NOTHING.test(words) || /^\S*#\d+ ?\([^()]*\)$/.test(line.text);
  return linking.includes((isEntry ? sectionOf(line) : null) ?? roleOf(words) ?? "");
}

/** What a template hides from the issue's readers is hidden from the agent too. Code keeps its comments. */
function withoutComments(text: string): string {
  let fenced = false;
  let hidden = false;
  const kept = text.split("\n").flatMap((line) => {
    if (!hidden && /^\s*(?:```|~~~)/.test(line)) fenced = !fenced;
    if (!fenced && line.trimStart().startsWith("<!--")) hidden = true;
    if (!hidden)
      return [fenced ? line : line.replace(CODE_OR_COMMENT, (found) => (/^<.*-->$/.test(found) ? "" : found))];
    const end = line.indexOf("-->");
    hidden = end < 0;
    return hidden ? [] : [line.slice(end + 3)];
  });
  return kept.join("\n");
}
