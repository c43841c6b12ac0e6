import { groupBy } from "../groups.ts";
import type { Finding, Section } from "./finding.ts";

const MOST_ROWS = 10;

/** How many rows of one plan's section a digest leaves out. */
export interface Omission {
  plan: string | null;
  section: Section;
  count: number;
  actionable: number;
}

/** The first rows of each plan's sections. Actionable ones are kept before the rest, and the order stays. */
export function digestOf(findings: readonly Finding[]): { findings: Finding[]; omitted: Omission[] } {
  const groups = [...groupBy(findings, ({ plan, section }) => `${plan} ${section}`).values()];
  const cuts = groups.map((rows) =>
    rows.toSorted((a, b) => Number(b.actionable) - Number(a.actionable)).slice(MOST_ROWS),
  );
  const cut = new Set(cuts.flat());
  return {
    findings: findings.filter((finding) => !cut.has(finding)),
    omitted: cuts.flatMap((rows) =>
      rows[0]
        ? {
            plan: rows[0].plan,
            section: rows[0].section,
            count: rows.length,
            actionable: rows.filter(({ actionable }) => actionable).length,
          }
        : [],
    ),
  };
}
