import { groupsIn, type RefGroup } from "../refs.ts";
import { ALIAS, bare } from "./inline.ts";
import { ARROW, beforeKeyword, withoutClauses } from "./keywords.ts";
import type { Line } from "./lines.ts";
import { PHASE, type Role, roleOf, sectionOf } from "./roles.ts";

/** The issues that a list item, a table's row or a heading is about. */
export interface Row {
  groups: RefGroup[];
  alias?: string;
  /** A label on the row itself, as in `#5 (design)`. */
  role?: Role;
}

const PREFIX = new RegExp(`^(?:(${ALIAS})|\\d{1,3}|[Ii]ssues?|PR|)$`);
const ALIAS_AFTER = new RegExp(`^[ :(\\[—–-]{1,4}(${ALIAS})(?:$|[:.)\\]]| [—–-])`);
const WHOLE_ALIAS = new RegExp(`^${ALIAS}(?=$|[:. ])`);
const CITING =
  /\b(?:see|via|per|in|of|from|like|by|to|with|as|for|than|on|cf|fixes|closes|pr|spec|design|ref|related)[ :.(]{0,3}$/i;
const ISSUE_COLUMN = /^(?:(?:github |sub-?|child )?(?:issues?|tickets?)(?: no| number| link)?|编号|议题)$/i;
const OTHER_COLUMN = /^(?:prs?|pull requests?|merged.*|status|comments?|after)$/i;

export function rowOf(line: Line, repo: string): Row | undefined {
  if (line.cells) return tableRow(line, repo);
  const text = withoutClauses(line.text);
  const groups = groupsIn(text, repo);
  const [group] = groups;
  if (!group) return undefined;
  const section = sectionOf(line);
  const amongWork = line.checkbox || section === "work" || section === "phase";
  const [before, after] = [text.slice(0, group.start), text.slice(group.end)];
  const prefix = PREFIX.exec(bare(before));

  if (prefix && after.search(ARROW) === 0 && groups.length > 1) {
    return amongWork ? { groups: groupsIn(beforeKeyword(text), repo) } : undefined;
  }
  // "#5 is the design" and "#12's tests" are sentences.
  if (/^(?: (?:is|was|are|were|has|have) (?!blocked|waiting)|['’]s)/.test(after) && !line.checkbox) return undefined;
  if (prefix && (line.kind !== "text" || amongWork)) {
    // "#3 (schema), #4 (API)" names two.
    const listed = leadingList(text, groups);
    return { groups: listed, alias: prefix[1] ?? ALIAS_AFTER.exec(after)?.[1], role: labelIn(after) };
  }
  if (beforeKeyword(before) !== before && !line.checkbox) return undefined;
  const alias = WHOLE_ALIAS.exec(bare(before))?.[0];
  const label = roleOf(line.text.slice(0, group.start));
  if (label === "phase" && line.kind !== "heading" && !CITING.test(before.slice(-12)))
    return { groups: groupsIn(beforeKeyword(text), repo) };
  // A title and then its issue: "Store tags (#12)".
  const trails = /^[)\]]?\.?(?:$| ?[(,;—–-]| \P{L}| (?:blocked|depends|after))/u.test(after);
  const cites = CITING.test(before.slice(-12)) || beforeKeyword(before.slice(-16)) !== before.slice(-16);
  const headsOne = line.kind === "heading" && before.endsWith("(") && after.startsWith(")");
  if (line.kind === "text" || !(amongWork || alias || headsOne) || !trails || cites) return undefined;
  return { groups: [group], alias, role: before.endsWith(": ") ? (label ?? undefined) : labelIn(after) };
}

function leadingList(text: string, groups: readonly RefGroup[]): RefGroup[] {
  const joins = (group: RefGroup, index: number): boolean =>
    index === 0 || /^ ?\([^()]*\) ?(?:,|and|\+|, and) ?$/.test(text.slice(groups[index - 1]?.end, group.start));
  const end = groups.findIndex((group, index) => !joins(group, index));
  return groups.slice(0, end < 0 ? undefined : end);
}

/** A bracket or last clause that says no more than "design" or "out of scope". */
function labelIn(text: string): Role | undefined {
  const [title = "", ...rest] = text.split(/[()[\]|]| [—–-] (?=out of|not |deferred|excluded)/i);
  const roles = (title.includes("#") ? [] : rest).filter((part) => !part.includes("#")).map(roleOf);
  return roles.find((role) => role === "excluded" || role === "design" || role === "example");
}

function tableRow({ cells = [] }: Line, repo: string): Row | undefined {
  const named = cells.filter(({ header }) => ISSUE_COLUMN.test(bare(header)));
  const possible = cells.filter(({ header }) => {
    const role = roleOf(header);
    return (role === null || role === "work") && !OTHER_COLUMN.test(bare(header)) && !columnRole(header);
  });
  const cell = (named.length > 0 ? named : possible).find(({ text }) => groupsIn(text, repo).length > 0);
  if (!cell) return undefined;
  const text = beforeKeyword(withoutClauses(cell.text));
  const groups = groupsIn(text, repo).filter(({ start }) => !CITING.test(text.slice(Math.max(0, start - 12), start)));
  const alias = possible.slice(0, 2).map((other) => WHOLE_ALIAS.exec(other.text)?.[0]);
  const roles = cells
    .filter(({ header }) => /status|scope|kind|role|note/i.test(header))
    .map((other) => roleOf(other.text));
  const role = roles.find((found) => found === "excluded" || found === "example");
  return groups.length > 0 ? { groups, alias: alias.find(Boolean), role } : undefined;
}

/** Whether a column lists what its row needs, or what needs its row. */
export function columnRole(header: string): "prerequisites" | "dependents" | undefined {
  const role = roleOf(header);
  if (role === "dependents") return role;
  const needs =
    role === "prerequisites" || role === "dependencies" || /^(?:depend|blocked|after|gate|prereq)/i.test(header);
  return needs ? "prerequisites" : undefined;
}

/** "phase 2", for a heading, an item or a table's row that opens one. */
export function phaseOf(line: Line): string | undefined {
  const [cell] = line.cells ?? [];
  const label = cell ? (PHASE.test(cell.text) ? cell.text : `${cell.header} ${cell.text}`) : line.text;
  const found = PHASE.exec(bare(label.slice(0, 40)));
  return found?.index === 0 ? found[0].toLowerCase() : undefined;
}
