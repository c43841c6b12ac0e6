import type { IssueRef } from "../../../core/issue.ts";
import { keyOf } from "../../../core/issue.ts";
import type { Ignored, IgnoredReason } from "../../../core/work.ts";
import { MAX_MEMBERS, MAX_MENTIONS } from "../limits.ts";
import { expand, groupsIn, hasRange, type RefGroup } from "../refs.ts";
import { beforeNeeds } from "./keywords.ts";
import type { Line } from "./lines.ts";
import { vouchedFor } from "./lists.ts";
import { type Role, sectionOf } from "./roles.ts";
import { type Row, rowOf } from "./rows.ts";
import { type Standing, standingsIn } from "./scope.ts";

/** What a body says of the issues that it names. */
export interface Declared {
  /** The members that each line declares. */
  rows: Map<Line, IssueRef[]>;
  /** Every other reference, with why it is no member. */
  others: Ignored[];
  /** It declares more members than can be read, so `rows` is not whole. */
  overflows: boolean;
}

interface Named {
  line: Line;
  group: RefGroup;
  standing: Standing | "row" | "quoted";
}

export function declaredIn(lines: readonly Line[], repo: string, native: readonly IssueRef[]): Declared {
  const found = new Map(lines.map((line) => [line, rowUnderLabels(line, repo)]));
  const plainly = new Map([...found].map(([line, row]) => [line, namedOn(line, row?.doubt ? undefined : row, repo)]));
  const sure = lines.filter((line) => plainly.get(line)?.some(({ standing }) => isWork(standing)));
  const doubtful = new Map([...found].flatMap(([line, row]) => (row?.doubt ? [[line, row] as const] : [])));
  const vouched = vouchedFor(doubtful, new Set(sure), native);
  const named = lines.flatMap((line) =>
    vouched.has(line) ? namedOn(line, found.get(line), repo) : (plainly.get(line) ?? []),
  );
  const onlyExecutable = named.some(({ standing }) => standing === "executable");
  const isMember = ({ standing, group }: Named): boolean =>
    standing === "executable" ||
    (standing === "row" && !hasRange(group)) ||
    (!onlyExecutable && (standing === "row" || standing === "work"));

  const others: Ignored[] = [];
  for (const { line, group, standing } of named.filter((entry) => !isMember(entry))) {
    if (others.length >= MAX_MENTIONS && standing === "mentioned") continue;
    if (others.length >= 10 * MAX_MENTIONS) break;
    const reason: IgnoredReason = isWork(standing) ? "excluded" : standing;
    for (const ref of expand([group]) ?? []) others.push({ ref, reason, evidence: line.evidence });
  }

  // A range is a rough cut, from which the text may take single issues out.
  const takenOut = new Set(
    others.flatMap(({ ref, reason }) => (ref && (reason === "excluded" || reason === "design") ? keyOf(ref) : [])),
  );
  const rows = new Map<Line, IssueRef[]>();
  const seen = new Set<string>();
  let count = 0;
  for (const { line, group } of named.filter(isMember)) {
    const refs = expand([group])?.filter((ref) => !hasRange(group) || !takenOut.has(keyOf(ref)));
    for (const ref of refs ?? []) seen.add(keyOf(ref));
    count += refs?.length ?? 0;
    if (!refs || seen.size > MAX_MEMBERS || count > 10 * MAX_MEMBERS) return { rows, others, overflows: true };
    rows.set(line, [...(rows.get(line) ?? []), ...refs]);
  }
  return { rows, others, overflows: false };
}

function isWork(standing: Named["standing"]): standing is "row" | "work" | "executable" {
  return standing === "row" || standing === "work" || standing === "executable";
}

/** Some trackers have their only list under "Related issues", "Epic" or "Dependencies", where others cite. */
function rowUnderLabels(line: Line, repo: string): Row | undefined {
  if (line.kind === "quote" || line.kind === "code") return undefined;
  const section = sectionOf(line);
  const row = rowOf(line, repo);
  if (!row || !barredBy(section, line)) return row;
  const isTitled = section === "parent" && line.under.some(({ text }) => /^\W*(?:epic|tracker)\W*$/i.test(text));
  if (isTitled || (section === "aside" && line.checkbox)) return { ...row, doubt: "cited" };
  const isOrdered = section === "dependencies" && (row.doubt === "order" || line.list?.some(statesNeed));
  return isOrdered ? { ...row, doubt: "order" } : undefined;
}

function statesNeed({ text }: Line): boolean {
  return text.startsWith("#") && beforeNeeds(text) !== text;
}

function namedOn(line: Line, row: Row | undefined, repo: string): Named[] {
  const all = (text: string, standing: Named["standing"]): Named[] =>
    groupsIn(text, repo).map((group) => ({ line, group, standing }));
  if (line.kind === "quote") return all(line.text, "quoted");
  if (line.kind === "code") return line.language === "mermaid" ? [] : all(line.text, "example");

  const section = sectionOf(line);
  const barred = barredBy(section, line);
  if (barred && barred !== "mentioned") return all(line.text, barred);
  const standings = standingsIn(line.text, repo, section === "work" || section === "phase");
  if (barred && !row) {
    const isTold = (standing: Standing): boolean => standing === "design" || standing === "pull-request";
    return standings.map(({ group, standing }) => ({ line, group, standing: isTold(standing) ? standing : barred }));
  }
  const struck = line.unstruck?.endsWith(line.text) && line.text.includes("#") ? [] : struckOn(line, repo);
  if (!row) return [...standings.map((entry) => ({ line, ...entry })), ...struck];

  // What else a row names, such as the pull request that merged it, is only mentioned.
  const rest = standings.map(({ group, standing }): Named => {
    const kept = standing === "design" || (standing === "excluded" && group.start > (row.groups[0]?.end ?? 0));
    return { line, group, standing: kept && !hasRange(group) ? standing : "mentioned" };
  });
  const labelled = row.groups.some(hasRange) ? standings[0]?.standing : undefined;
  const standing = barredBy(row.role ?? null, line) ?? (labelled && labelled !== "mentioned" ? labelled : "row");
  return [...row.groups.map((group): Named => ({ line, group, standing })), ...rest, ...struck];
}

function struckOn(line: Line, repo: string): Named[] {
  const whole = line.unstruck ?? line.text;
  const [first] = groupsIn(whole, repo);
  const isGone = first && !line.text.includes(whole.slice(first.start, first.end));
  return isGone ? [{ line, group: first, standing: "excluded" }] : [];
}

/** Why the lines of a section declare no members, if they do not. */
function barredBy(role: Role | null, line: Line): Standing | undefined {
  if (role === null || role === "work" || role === "phase") return undefined;
  if (role === "excluded" || role === "example") return role;
  // "Design" and "Testing" are also areas of work, whose issues have boxes to tick.
  if ((role === "design" || role === "checks") && line.checkbox) return undefined;
  // A table of dependencies has a row for each member.
  if (role === "dependencies" && line.cells) return undefined;
  return role === "design" ? role : "mentioned";
}
