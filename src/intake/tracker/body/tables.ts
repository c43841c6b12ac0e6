import { groupsIn } from "../refs.ts";
import { bare, leadingAlias } from "./inline.ts";
import { beforeNeeds, isCited, withoutClauses } from "./keywords.ts";
import type { Line } from "./lines.ts";
import { roleOf } from "./roles.ts";
import type { Row } from "./rows.ts";

const ISSUE_COLUMN = /^(?:(?:github |sub-?|child )?(?:issues?|tickets?)(?: no| number| link)?|编号|议题)$/i;
const OTHER_COLUMN = /^(?:prs?|pull requests?|merged.*|status|comments?|after)$/i;
const NEEDS_COLUMN = /^(?:depend|blocked|after|gate|prereq|needs|requires|wait(?:s|ing))/i;

/** The issues in the issue column, or else in the first column that has some and no other purpose. */
export function tableRow(line: Line, repo: string): Row | undefined {
  const { cells = [], siblings = [] } = line;
  const isPosition = (text: string): boolean => siblings[Number(text.replace("#", "")) - 1] === line;
  const named = cells
    .filter(({ header }) => ISSUE_COLUMN.test(bare(header)))
    .map(({ text }) => (/^\d{1,9}$/.test(text) && !isPosition(text) ? `#${text}` : text));
  const possible = cells
    .filter(({ header }) => {
      const role = roleOf(header);
      return (role === null || role === "work") && !OTHER_COLUMN.test(bare(header)) && !columnRole(header);
    })
    .map(({ text }) => text);
  const [first, second] = (named.length > 0 ? named : possible).filter((text) => groupsIn(text, repo).length > 0);
  if (!first) return undefined;
  // A first column of `#1`, `#2` numbers the rows when another has their issues.
  const isNumbering = named.length === 0 && first === cells[0]?.text && siblings.every(startsWithPosition);
  const text = beforeNeeds(withoutClauses(isNumbering ? (second ?? first) : first));
  const groups = groupsIn(text, repo).filter(({ start }) => !isCited(text.slice(0, start)));
  const role = cells
    .filter(({ header }) => /status|scope|kind|role|note/i.test(header))
    .map((other) => roleOf(other.text))
    .find((found) => found === "excluded" || found === "example");
  return groups.length > 0 ? { groups, alias: possible.slice(0, 2).map(leadingAlias).find(Boolean), role } : undefined;
}

function startsWithPosition({ cells }: Line, index: number): boolean {
  return cells?.[0]?.text === `#${index + 1}` && /^(?:#|no\.?|row|step|order|)$/i.test(cells[0].header);
}

/** Whether a column lists what its row needs, or what needs its row. */
export function columnRole(header: string): "prerequisites" | "dependents" | undefined {
  const role = roleOf(header);
  if (role === "dependents") return role;
  return role === "prerequisites" || role === "dependencies" || NEEDS_COLUMN.test(header) ? "prerequisites" : undefined;
}
