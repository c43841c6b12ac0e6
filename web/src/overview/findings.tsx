import { CircleCheck, Hand } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { groupBy } from "../../../src/core/groups.ts";
import { SECTIONS } from "../../../src/core/report/finding.ts";
import { grouped, plural } from "../../../src/core/text.ts";
import type { Report } from "../../../src/operations/report/result.ts";
import { useQueryState } from "../routes.ts";
import { Card } from "../ui/parts.tsx";
import { Empty } from "../ui/states.tsx";
import { FindingRow, type FindingShown } from "./finding-row.tsx";

const PAGE = 25;

function Rows({ findings, known }: { findings: readonly FindingShown[]; known: ReadonlySet<string> }): ReactNode {
  const [shown, setShown] = useState(PAGE);
  const seen = new Map<string, number>();
  // A row keeps its key as others come and go, so that a half-typed answer stays.
  const keyOf = ({ kind, subject, question, tasks }: FindingShown): string => {
    const key = `${kind} ${subject} ${question} ${tasks[0]}`;
    seen.set(key, (seen.get(key) ?? 0) + 1);
    return `${key} ${seen.get(key)}`;
  };
  return (
    <ul className="rows">
      {findings.slice(0, shown).map((finding) => (
        <FindingRow key={keyOf(finding)} finding={finding} known={known} />
      ))}
      {findings.length > shown && (
        <li>
          <button type="button" className="button" onClick={() => setShown(shown + 4 * PAGE)}>
            Show more ({grouped(findings.length - shown)} left)
          </button>
        </li>
      )}
    </ul>
  );
}

/** What the report marks as actionable, from any section, and then its other rows by section. */
export function Findings({ report: { findings, actionable, omitted, plans } }: { report: Report }): ReactNode {
  const { query, changed } = useQueryState();
  const known = new Set(plans.map(({ id }) => id));
  const first = findings
    .filter((each) => each.actionable)
    .toSorted((a, b) => Number(b.section === "needs-you") - Number(a.section === "needs-you"));
  const rest = groupBy(
    findings.filter((each) => !each.actionable),
    ({ section }) => section,
  );
  const leftOut = omitted.reduce((sum, { count }) => sum + count, 0);
  return (
    <div className="stack loose">
      <Card
        flush
        title={
          <>
            <Hand className={actionable > 0 ? "toned tone-bad" : "muted"} aria-hidden /> Needs you
          </>
        }
        aside={actionable > 0 && <span className="count tone-bad">{grouped(actionable)}</span>}
      >
        {first.length > 0 ? (
          <Rows findings={first} known={known} />
        ) : (
          <Empty icon={CircleCheck} title="Nothing needs you">
            <p>Questions, blocked tasks and stalled agents appear here, each with its fix.</p>
          </Empty>
        )}
      </Card>
      {[...rest].map(([section, some]) => (
        <Card
          key={section}
          flush
          title={section === "needs-you" ? "Waiting" : SECTIONS[section]}
          aside={<span className="count">{grouped(some.length)}</span>}
        >
          <Rows findings={some} known={known} />
        </Card>
      ))}
      <p className="muted small">
        {query.full ? (
          <Link href={changed({ full: undefined })}>Show the digest</Link>
        ) : (
          <>
            {leftOut > 0 && `This digest leaves out ${plural(leftOut, "row")}. `}
            <Link href={changed({ full: true })}>Show the full report</Link>
          </>
        )}
      </p>
    </div>
  );
}
