import type { IssueRef } from "../../../core/issue.ts";
import { keyOf } from "../../../core/issue.ts";
import type { Line } from "../body/lines.ts";
import { asEndpoints, type Endpoint } from "./link.ts";

export interface Numbering {
  repo: string;
  rows: ReadonlyMap<Line, IssueRef[]>;
  members: ReadonlySet<string>;
}

/** `#1` is in doubt when row 1 is another issue, and either the table numbers its rows or issue 1 is no member. */
export function doubtRowNumber(endpoint: Endpoint, line: Line, numbering: Numbering): Endpoint {
  if (endpoint.kind !== "issue" || endpoint.ref.repo !== numbering.repo) return endpoint;
  const { ref } = endpoint;
  const row = rowNumbered(ref.number, line, numbering);
  if (!row || row.some((other) => keyOf(other) === keyOf(ref))) return endpoint;
  const inDoubt = numberOf(line) !== undefined || !numbering.members.has(keyOf(ref));
  return inDoubt ? { kind: "row-or-issue", ref, row } : endpoint;
}

/** A cell of plain numbers, such as "1, 2" or "Task 2": rows where the table numbers them, and otherwise members. */
export function plainNumbers(cell: string, line: Line, numbering: Numbering): Endpoint[] | undefined {
  const numbers = cell.replace(/\b(?:row|slice|task|item)s? /gi, "");
  if (!/^\d{1,9}(?:(?:, ?| )\d{1,9})*$/.test(numbers)) return undefined;
  return numbers.split(/[, ]+/).flatMap((name): Endpoint[] => {
    const ref = { repo: numbering.repo, number: Number(name) };
    const row = rowNumbered(ref.number, line, numbering);
    if (row && numberOf(line) !== undefined) return asEndpoints(row);
    if (numbering.members.has(keyOf(ref))) return asEndpoints([ref]);
    return [row ? { kind: "row-or-issue", ref, row } : { kind: "unknown", name }];
  });
}

function rowNumbered(number: number, line: Line, { rows }: Numbering): IssueRef[] | undefined {
  const { siblings = [] } = line;
  const row =
    numberOf(line) === undefined ? siblings[number - 1] : siblings.find((other) => numberOf(other) === number);
  return row && rows.get(row);
}

function numberOf({ cells }: Line): number | undefined {
  const number = /^#?(\d{1,3})\.?$/.exec(cells?.[0]?.text ?? "")?.[1];
  return number && !/issue|ticket/i.test(cells?.[0]?.header ?? "") ? Number(number) : undefined;
}
