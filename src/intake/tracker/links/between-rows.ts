import type { IssueRef } from "../../../core/issue.ts";
import { keyOf } from "../../../core/issue.ts";
import { bare } from "../body/inline.ts";
import type { Line } from "../body/lines.ts";
import { sectionOf } from "../body/roles.ts";
import { groupsIn } from "../refs.ts";
import { clausesIn } from "./clauses.ts";
import { asCondition, asEndpoints, type Endpoint, endpointsOf, type Statement } from "./link.ts";
import { targetsIn } from "./targets.ts";

export interface Outline {
  repo: string;
  members: readonly IssueRef[];
  rows: ReadonlyMap<Line, IssueRef[]>;
  /** The members under each heading, lead-in or item. */
  below: ReadonlyMap<Line, IssueRef[]>;
}

/** What a tracker's line states when it is no member's row. `text` has its names resolved. */
export function betweenRows(line: Line, text: string, outline: Outline): Statement[] {
  const { repo, below } = outline;
  const { refs, isOfRow } = spokenFor(line, outline);
  const subject = asEndpoints(refs);
  const stated = clausesIn(text, { repo, subject, place: below.has(line) ? "heading" : "prose" });
  const statements = stated.length > 0 ? stated : asEntry(line, text, { subject, isOfRow }, outline);
  if (isOfRow) return statements;
  return statements.map(({ from, on }) => ({ from, on: from === subject ? on.flatMap(asCondition) : on }));
}

/** A line speaks for the members below it, the row above it, its phase or else the whole tracker. */
function spokenFor(line: Line, { rows, below, members }: Outline): { refs: readonly IssueRef[]; isOfRow: boolean } {
  const grouped = below.get(line);
  if (grouped) return { refs: grouped, isOfRow: false };
  const owner = line.under.find((label) => rows.has(label) || below.has(label) || label.role === "phase");
  const row = owner && rows.get(owner);
  if (row) return { refs: row, isOfRow: true };

  const section = sectionOf(line);
  // A task with no issue has prerequisites of its own, which hold nobody else.
  const isStray = line.kind === "item" ? line.checkbox : line.under[0]?.kind === "item";
  const listsNeeds = section === "prerequisites" || section === "dependencies";
  const isAside = section === "aside" || section === "acceptance" || section === "design";
  if (isAside || (isStray && !listsNeeds)) return { refs: [], isOfRow: false };
  return { refs: owner ? (below.get(owner) ?? []) : members, isOfRow: false };
}

/** An entry with no words of its own under "Blocked by" or the like: `#90`, or `#73, #74: #72`. */
function asEntry(
  line: Line,
  text: string,
  { subject, isOfRow }: { subject: Endpoint[]; isOfRow: boolean },
  outline: Outline,
): Statement[] {
  const { repo, members } = outline;
  const section = sectionOf(line);
  if (line.kind === "heading" || text.endsWith(":")) return [];
  if (section === "dependents") return isOfRow ? [{ from: targetsIn(text, repo, "loose"), on: subject }] : [];
  if (section !== "prerequisites" && section !== "dependencies") return [];

  const [left, right] = groupsIn(text, repo);
  if (left && right && bare(text.slice(0, left.start)) === "" && text.slice(left.end, right.start).trim() === ":") {
    return [{ from: endpointsOf([left], text), on: targetsIn(text.slice(right.start), repo, "firm") }];
  }
  if (line.kind !== "item" && section === "dependencies") return [];
  const targets = targetsIn(text, repo, "firm");
  if (isOfRow) return [{ from: subject, on: targets }];
  // Where the whole tracker is meant, a member cannot be, and prose under "Dependencies" is commentary.
  const own = new Set(members.map(keyOf));
  const isRemark = (end: Endpoint): boolean =>
    end.kind === "issue" ? own.has(keyOf(end.ref)) : section === "dependencies";
  return [{ from: subject, on: targets.filter((end) => !isRemark(end)) }];
}
