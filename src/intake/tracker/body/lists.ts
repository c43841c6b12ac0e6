import type { IssueRef } from "../../../core/issue.ts";
import { keyOf } from "../../../core/issue.ts";
import { expand } from "../refs.ts";
import type { Line } from "./lines.ts";
import type { Row } from "./rows.ts";

/**
 * The doubtful rows that prove to be members. "Store tags (#12)" may be a task or a citation, so its company decides:
 * a list with a sure row or a sub-issue in it, or a list of nothing else in a body that declares no other work.
 */
export function vouchedFor(
  doubtful: ReadonlyMap<Line, Row>,
  sure: ReadonlySet<Line>,
  native: readonly IssueRef[],
): Set<Line> {
  const children = new Set(native.map(keyOf));
  const isOnlyWork = sure.size === 0 && native.length === 0;
  const isChild = (row?: Row): boolean =>
    row?.doubt === "cited" && (expand(row.groups) ?? []).some((ref) => children.has(keyOf(ref)));
  const lists = new Set([...doubtful.keys()].map((line) => line.list ?? [line]));
  const vouched = [...lists].filter((list) => {
    if (list.some((line) => (sure.has(line) && line.kind === "item") || isChild(doubtful.get(line)))) return true;
    const rows = list.flatMap((line) => doubtful.get(line) ?? []);
    const entries = list.filter(({ text }) => !text.endsWith(":"));
    return isOnlyWork && rows.length >= entries.length && (rows.length > 1 || rows[0]?.doubt === "order");
  });
  return new Set(vouched.flat().filter((line) => doubtful.has(line)));
}
