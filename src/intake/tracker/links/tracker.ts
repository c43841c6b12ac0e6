import type { IssueRef } from "../../../core/issue.ts";
import type { Line } from "../body/lines.ts";
import { sectionOf } from "../body/roles.ts";
import { columnRole, phaseOf, rowOf } from "../body/rows.ts";
import { expand, keyOf } from "../refs.ts";
import { chainsIn } from "./chains.ts";
import { clausesIn } from "./clauses.ts";
import { readDrawing } from "./drawing.ts";
import { asEndpoints, type Endpoint, type Links, type Statement } from "./link.ts";
import { readDiagram } from "./mermaid.ts";
import type { Resolve } from "./names.ts";
import { doubtRowNumber, type Numbering, plainNumbers } from "./row-numbers.ts";
import { targetsIn } from "./targets.ts";

export interface TrackerText {
  repo: string;
  lines: readonly Line[];
  rows: ReadonlyMap<Line, IssueRef[]>;
  members: readonly IssueRef[];
  resolve: Resolve;
}

/** Quotes, examples and programs declare nothing. */
export function canDeclare(line: Line): boolean {
  const section = sectionOf(line);
  if (line.kind === "quote" || section === "example" || section === "excluded") return false;
  return line.kind !== "code" || /^(?:|text|txt|plain|plaintext|mermaid)$/.test(line.language ?? "");
}

/** Adds the dependencies that a tracker's body states. The order of its rows and phases states none. */
export function readTrackerLinks(tracker: TrackerText, links: Links): void {
  const { repo, rows, resolve } = tracker;
  const numbering = { repo, rows, members: new Set(tracker.members.map(keyOf)) };
  const below = new Map<Line, IssueRef[]>();
  for (const [line, refs] of rows) {
    for (const label of line.under) below.set(label, [...(below.get(label) ?? []), ...refs]);
  }
  for (const line of tracker.lines.filter(canDeclare)) {
    if (line.language === "mermaid") {
      if (line.siblings?.[0] === line) readDiagram(line.siblings, repo, resolve, links);
      continue;
    }
    if (line.kind === "code" && line.siblings?.[0] === line) readDrawing(line.siblings, repo, resolve, links);
    const statements = line.cells ? inTableRow(line, tracker, numbering) : onLine(line, tracker, below, numbering);
    const doubted = statements.map(({ from, on }) => ({
      from,
      on: on.map((end) => doubtRowNumber(end, line, numbering)),
    }));
    links.add(doubted, "text", line.evidence);
  }
}

function inTableRow(line: Line, { repo, rows, resolve }: TrackerText, numbering: Numbering): Statement[] {
  const own = rows.get(line) ?? expand(rowOf(line, repo)?.groups ?? []) ?? [];
  const subject = asEndpoints(own);
  return (line.cells ?? []).flatMap(({ header, text }): Statement[] => {
    const role = columnRole(header);
    if (!role) {
      return [...clausesIn(resolve(text), { repo, subject, place: "row" }), ...chainsIn(resolve(text), repo, true)];
    }
    if (text === "") return [];
    const targets = plainNumbers(text, line, numbering) ?? targetsIn(resolve(text), repo, "field");
    if (role === "dependents") return [{ from: targets, on: subject }];
    return [{ from: subject, on: phaseOf(line) ? targets.flatMap(asCondition) : targets }];
  });
}

function onLine(
  line: Line,
  tracker: TrackerText,
  below: ReadonlyMap<Line, IssueRef[]>,
  { members }: Numbering,
): Statement[] {
  const { repo, rows } = tracker;
  const text = tracker.resolve(line.text);
  const own = rows.get(line);
  const chains = chainsIn(text, repo, own !== undefined);
  if (own) {
    return [...chains, ...clausesIn(text, { repo, subject: asEndpoints(own), place: "row" })];
  }

  // A line that is no row speaks for the members below it, the row above it, its phase or the whole tracker.
  const grouped = below.get(line);
  const owner = line.under.find((label) => rows.has(label) || below.has(label));
  const isOfRow = !grouped && owner !== undefined && rows.has(owner);
  const section = sectionOf(line);
  const listsNeeds = section === "prerequisites" || section === "dependencies";
  // A task with no issue has prerequisites of its own, which hold nobody else.
  const isStray =
    !grouped && !isOfRow && !listsNeeds && (line.kind === "item" ? line.checkbox : line.under[0]?.kind === "item");
  const isAside = section === "aside" || section === "acceptance" || section === "design";
  const scope = grouped ?? (owner && (rows.get(owner) ?? below.get(owner))) ?? tracker.members;
  const subject = isStray || (isAside && !isOfRow) ? [] : asEndpoints(scope);
  const statements = clausesIn(text, { repo, subject, place: grouped ? "heading" : "prose" });

  if (
    statements.length === 0 &&
    chains.length === 0 &&
    (listsNeeds || section === "dependents") &&
    line.kind !== "heading"
  ) {
    const [, left, right] = /^(\S*#\d+) ?: (\S*#\d.*)$/.exec(text) ?? [];
    const targets = line.kind === "item" || section === "prerequisites" ? targetsIn(text, repo, "firm") : [];
    if (left && right) statements.push({ from: targetsIn(left, repo, "loose"), on: targetsIn(right, repo, "firm") });
    else if (section === "dependents") statements.push({ from: targets, on: isOfRow ? subject : [] });
    else if (!line.text.endsWith(":")) {
      const isRemark = (end: Endpoint): boolean =>
        end.kind === "issue" ? members.has(keyOf(end.ref)) : section === "dependencies";
      statements.push({ from: subject, on: isOfRow ? targets : targets.filter((end) => !isRemark(end)) });
    }
  }
  if (isOfRow) return [...chains, ...statements];
  return [
    ...chains,
    ...statements.map(({ from, on }) => ({ from, on: from === subject ? on.flatMap(asCondition) : on })),
  ];
}

/** "No dependencies" on a phase is too sweeping to contradict anything. */
function asCondition(end: Endpoint): Endpoint[] {
  if (end.kind === "none") return [];
  return [end.kind === "prose" ? { kind: "condition", text: end.text } : end];
}
