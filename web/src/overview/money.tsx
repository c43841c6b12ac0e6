import { Ban } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { formatTime } from "../../../src/core/clock-time.ts";
import { sentence } from "../../../src/core/report/finding.ts";
import { isSeat } from "../../../src/core/seat.ts";
import { plural } from "../../../src/core/text.ts";
import type { UsageReport } from "../../../src/operations/usage.ts";
import { useRead } from "../api/queries.ts";
import { planUrl, useQueryState } from "../routes.ts";
import { costOf, usageRows } from "../ui/figures.ts";
import { Card, Facts } from "../ui/parts.tsx";
import { Loaded } from "../ui/states.tsx";
import { Badge } from "../ui/status.tsx";
import { Age } from "../ui/time.tsx";
import { Meter } from "./meter.tsx";

const SPANS = ["24h", "7d", "30d"];

function Spend({ usage: { total, by } }: { usage: UsageReport }): ReactNode {
  if (total.attempts === 0) return <p className="muted">No agent has run in this time.</p>;
  const { groups = [], count = 0 } = by.plan ?? {};
  return (
    <>
      <Facts className="figures" rows={usageRows(total)} />
      {groups.map((group) => (
        <Meter
          key={group.name}
          name={
            isSeat(group.name) ? (
              group.name
            ) : (
              <Link className="name" href={planUrl(group.name, { tab: "timeline" })}>
                {group.name}
              </Link>
            )
          }
          figure={group.cost.total === null ? "cost unknown" : costOf(group)}
          share={total.cost.total && group.cost.total !== null ? group.cost.total / total.cost.total : null}
        />
      ))}
      {count > groups.length && <p className="muted small">And {plural(count - groups.length, "other plan")}.</p>}
      <p className="muted small">
        At list prices, as the agents report it.{total.cost.state === "partial" && " ≥ marks a lower bound."}
      </p>
    </>
  );
}

function Limits({ account, at }: { account: UsageReport["accounts"][number]; at: number }): ReactNode {
  const { id, windows, extraUsage, closed, throttled, reportedAt } = account;
  return (
    <li className="stack tight">
      <div className="cluster spread">
        <h3>{id}</h3>
        {closed.length > 0 && (
          <Badge tone="bad" icon={Ban}>
            closed
          </Badge>
        )}
        {throttled && <Badge tone="warn">throttled</Badge>}
      </div>
      {closed.map((why) => (
        <p key={why} className="small">
          {sentence(why)}
        </p>
      ))}
      {windows.map(({ name, usedPercent, resetsAt }) => (
        <Meter
          key={name}
          name={name.replaceAll("_", " ")}
          figure={usedPercent === null ? "use unknown" : `${Math.round(usedPercent)}% used`}
          share={usedPercent === null ? null : usedPercent / 100}
          note={resetsAt ? `Resets at ${formatTime(resetsAt, at)}` : undefined}
        />
      ))}
      <p className="meta">
        {windows.length === 0 && <span>Limits unknown</span>}
        <span>Extra usage {extraUsage ?? "unknown"}</span>
        {reportedAt && <Age at={reportedAt} />}
      </p>
    </li>
  );
}

export function Money(): ReactNode {
  const { query, changed } = useQueryState();
  const since = query.since ?? "24h";
  const usage = useRead("usage", { since, by: "plan", limit: 5 }, { keepPrevious: true });
  const { accounts = [], at = 0 } = usage.data ?? {};
  const spans = (
    <nav className="segmented" aria-label="Span of the spend">
      {SPANS.map((span) => (
        <Link key={span} href={changed({ since: span })} aria-current={span === since || undefined}>
          {span}
        </Link>
      ))}
    </nav>
  );
  return (
    <>
      <Card title="Spend" aside={spans}>
        <Loaded query={usage}>{(data) => <Spend usage={data} />}</Loaded>
      </Card>
      {usage.data && (
        <Card title="Account limits" flush={accounts.length > 0}>
          {accounts.length === 0 ? (
            <p className="muted">An account appears here once an agent has run on it.</p>
          ) : (
            <ul className="rows">
              {accounts.map((account) => (
                <Limits key={account.id} account={account} at={at} />
              ))}
            </ul>
          )}
        </Card>
      )}
    </>
  );
}
