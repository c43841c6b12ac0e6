import { groupsIn, type RefGroup } from "../refs.ts";
import { ALIAS, bare, leadingAlias } from "./inline.ts";
import { ARROW, beforeKeyword, beforeNeeds, isCited, KEYWORD, withoutClauses } from "./keywords.ts";
import type { Line } from "./lines.ts";
import { PHASE, type Role, roleOf, sectionOf } from "./roles.ts";
import { tableRow } from "./tables.ts";

/** The issues that a list item, a table's row or a heading is about. */
export interface Row {
  groups: RefGroup[];
  alias?: string;
  /** A label on the row itself, as in `#5 (design)`. */
  role?: Role;
  /** The line alone does not say that this is work: it may cite its issues, or only put them in order. */
  doubt?: "cited" | "order";
}

const PREFIX = new RegExp(
  `^(?:(${ALIAS}|[A-Z])|(?:(?:Task|Slice|Part|Issue) )?\\d{1,3}(?:\\.\\d{1,3})?|[Ii]ssues?|PR|)$`,
);
const TAG = /:[\w+-]{1,30}:|\[[^[\]]{1,24}\]|\([^()]{1,24}\)/g;
const ALIAS_AFTER = new RegExp(`^[ :(\\[—–-]{1,4}(${ALIAS})(?:$|[:.)\\]]| [—–-])`);
const ALIAS_LAST = new RegExp(`^[^(#]*\\((${ALIAS})\\)`);
/** "#5 is the design" and "#12's tests" are sentences, but "#12 is merged" is a row with its status. */
const SENTENCE = /^(?: (?:is|was|are|were|has|have) (?!blocked|waiting|merged|done|in (?:review|progress))|['’]s)/;
const ENDS_TITLE = /^[)\]]?\.?(?:$| ?[(,;—–-]|: | \P{L}| (?:merged|landed|done|fixed|in (?:review|progress))\b)/u;

export function rowOf(line: Line, repo: string): Row | undefined {
  if (line.cells) return tableRow(line, repo);
  const text = withoutClauses(line.text);
  const groups = groupsIn(text, repo);
  const [group] = groups;
  if (!group) return undefined;
  const section = sectionOf(line);
  const amongWork = line.checkbox || section === "work" || section === "phase";
  const [before, after] = [text.slice(0, group.start), text.slice(group.end)];
  const prefix = PREFIX.exec(bare(before)) ?? PREFIX.exec(bare(before.replace(TAG, "")));

  if (prefix && bare(after.split(ARROW)[0] ?? "") === "" && ARROW.test(after) && groups.length > 1) {
    return { groups: groupsIn(beforeKeyword(text), repo), doubt: amongWork ? undefined : "order" };
  }
  if (SENTENCE.test(after) && !line.checkbox) return undefined;
  if (line.kind === "text" && !amongWork && /^ \p{Ll}.*\.$/u.test(after)) return undefined;
  if (prefix) {
    return {
      // "#3 (schema), #4 (API)" names two.
      groups: leadingList(text, groups),
      alias: prefix[1] ?? ALIAS_AFTER.exec(after)?.[1] ?? ALIAS_LAST.exec(after)?.[1],
      role: labelIn(before, line) ?? labelIn(after, line),
      doubt: line.kind === "text" && !amongWork ? "cited" : undefined,
    };
  }
  if (roleOf(line.text.slice(0, group.start)) === "phase" && line.kind !== "heading" && !isCited(before)) {
    const listed = groupsIn(beforeNeeds(text), repo);
    return listed.length > 0 ? { groups: listed } : undefined;
  }
  return line.kind === "text" ? undefined : titledRow(line, text, groups, amongWork);
}

/** A title and then its issue: "Store tags (#12)". The title may cite others on the way. */
function titledRow(line: Line, text: string, groups: readonly RefGroup[], amongWork: boolean): Row | undefined {
  const isOwn = ({ start, end }: RefGroup, index: number): boolean => {
    const [lead, trail] = [text.slice(Math.max(0, start - 16), start), text.slice(end, end + 24)];
    const isSetOff = /(?:\(|[—–-] )$/.test(lead);
    if (isCited(lead) || (index > 0 && !lead.endsWith("("))) return false;
    if (!isSetOff && beforeKeyword(lead) !== lead) return false;
    return ENDS_TITLE.test(trail) || trail.search(KEYWORD) === 1 || (index === 0 && /[:—–] $/.test(lead));
  };
  const group = groups.find(isOwn);
  if (!group) return undefined;
  const [before, after] = [text.slice(0, group.start), text.slice(group.end)];
  if (!line.checkbox && beforeKeyword(before) !== before && !amongWork) return undefined;
  // In "Announce it, after the import (#12)" the issue is the prerequisite's.
  if (
    before
      .split(/[,;] | [—–-] /)
      .slice(1)
      .some((clause) => clause.search(KEYWORD) === 0)
  )
    return undefined;
  const alias = leadingAlias(bare(before));
  const headsOne = line.kind === "heading" && before.endsWith("(") && after.startsWith(")");
  const role = before.endsWith(": ") ? (roleOf(before) ?? undefined) : labelIn(after, line);
  return { groups: [group], alias, role, doubt: amongWork || alias || headsOne ? undefined : "cited" };
}

function leadingList(text: string, groups: readonly RefGroup[]): RefGroup[] {
  const joins = (group: RefGroup, index: number): boolean =>
    index === 0 || /^ ?\([^()]*\) ?(?:,|and|\+|, and) ?$/.test(text.slice(groups[index - 1]?.end, group.start));
  const end = groups.findIndex((group, index) => !joins(group, index));
  return groups.slice(0, end < 0 ? undefined : end);
}

/** A bracket or last clause that says no more than "design" or "out of scope". Beside a box, a clause is the title. */
function labelIn(text: string, { checkbox }: Line): Role | undefined {
  const marks = checkbox ? /[()[\]|]| [—–-] (?=out of|not |deferred|excluded)/i : /[()[\]|]| [—–-] |^: /;
  const [title = "", ...rest] = text.split(marks);
  const roles = (title.includes("#") ? [] : rest).filter((part) => !part.includes("#")).map(roleOf);
  return roles.find((role) => role === "excluded" || role === "design" || role === "example");
}

/** "phase 2", for a heading, an item or a table's row that opens one. */
export function phaseOf(line: Line): string | undefined {
  const [cell] = line.cells ?? [];
  const label = cell ? (PHASE.test(cell.text) ? cell.text : `${cell.header} ${cell.text}`) : line.text;
  const found = PHASE.exec(bare(label.slice(0, 40)));
  return found?.index === 0 ? found[0].toLowerCase() : undefined;
}
