import type { GuardFinding } from "../../core/evidence.ts";
import { groupBy } from "../../core/groups.ts";
import type { Subject } from "../asks/removals.ts";
import { spanAt, startingIn } from "../code/span.ts";
import type { Piece } from "./carried.ts";
import type { Suite } from "./suite.ts";

export type Case = Piece & { key: string };

/** The rows of the tables, less the lists that an assertion only compares with. */
export function casesOf(suites: readonly Suite[]): Case[] {
  return suites.flatMap((suite) =>
    suite.rows
      .filter(({ start }) => !spanAt(spanAt(suite.tests, start)?.assertions ?? [], start))
      .map((row) => ({ ...row, suite })),
  );
}

/** A row that only changed is no loss: each new row of a file answers for one that is missing there. */
export function rowLoss(
  lost: readonly Case[],
  added: readonly Case[],
  isExcused: (row: Subject) => boolean,
): GuardFinding[] {
  const [lostIn, addedIn] = [groupBy(lost, ({ suite }) => suite.path), groupBy(added, ({ suite }) => suite.path)];
  // A table may have moved to another file, and been edited on the way.
  const elsewhere = added.filter(({ suite }) => !lostIn.has(suite.path));
  return [...lostIn].flatMap(([path, rows]): GuardFinding[] => {
    const missing = rows.filter((row) => {
      const tokens = startingIn(row.suite.tokens, row);
      return !isExcused({ path, name: spanAt(row.suite.tests, row.start)?.name ?? "", tokens }) && tokens.length > 0;
    });
    const [first] = missing;
    if (!first || missing.length <= (addedIn.get(path) ?? elsewhere).length) return [];
    const line = first.suite.source.lineAt(first.start);
    return [{ kind: "tests-removed", path, message: `a table lost or skips a case (line ${line} on the parent)` }];
  });
}
