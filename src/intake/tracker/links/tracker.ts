import type { IssueRef } from "../../../core/issue.ts";
import { keyOf } from "../../../core/issue.ts";
import { beforeKeyword } from "../body/keywords.ts";
import type { Line } from "../body/lines.ts";
import { sectionOf } from "../body/roles.ts";
import { phaseOf, rowOf } from "../body/rows.ts";
import { columnRole } from "../body/tables.ts";
import { expand } from "../refs.ts";
import { betweenRows, type Outline } from "./between-rows.ts";
import { chainsIn } from "./chains.ts";
import { clausesIn } from "./clauses.ts";
import { readDrawing } from "./drawing.ts";
import { asCondition, asEndpoints, type Links, type Statement } from "./link.ts";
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
    const statements = line.cells
      ? inTableRow(line, tracker, numbering)
      : onLine(line, resolve(line.text), { ...tracker, below });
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
    return [{ from: subject, on: phaseOf(line) && own.length > 1 ? targets.flatMap(asCondition) : targets }];
  });
}

function onLine(line: Line, text: string, outline: Outline): Statement[] {
  const { repo, rows } = outline;
  const own = rows.get(line);
  const chains = chainsIn(text, repo, own !== undefined);
  if (own) return [...chains, ...clausesIn(text, { repo, subject: asEndpoints(own), place: "row" })];
  // The first step of a chain under "Dependencies" is no prerequisite of the whole tracker.
  const isChain = chains.length > 0 && beforeKeyword(text) === text;
  return isChain ? chains : [...chains, ...betweenRows(line, text, outline)];
}
