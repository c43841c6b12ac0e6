import { Anchor } from "lucide-react";
import type { ReactNode } from "react";
import { isSeat } from "../../../src/core/seat.ts";
import { TASK_STATUSES } from "../../../src/core/task.ts";
import { plural } from "../../../src/core/text.ts";
import type { Report } from "../../../src/operations/report/result.ts";
import { NEWEST_PLANS, useRead } from "../api/queries.ts";
import { useQueryState } from "../routes.ts";
import { Command } from "../ui/command.tsx";
import { useTitle } from "../ui/parts.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { Findings } from "./findings.tsx";
import { Machines } from "./machines.tsx";
import { Money } from "./money.tsx";
import { Plans } from "./plans.tsx";
import "./overview.css";

function FirstRun(): ReactNode {
  return (
    <div className="card">
      <Empty icon={Anchor} title="No plan has run yet">
        <p>Start one in your project, and it appears here as it runs.</p>
        <Command command='towline run "add tags to notes"' />
        <Command command="towline run plan.yaml" />
        <Command command="towline run --issue 120" />
      </Empty>
    </div>
  );
}

function Tally({ report: { plans } }: { report: Report }): ReactNode {
  const totals = TASK_STATUSES.map((status) => ({
    status,
    count: plans.reduce((sum, { id, counts }) => sum + (isSeat(id) ? 0 : (counts[status] ?? 0)), 0),
  }));
  return (
    <div className="cluster">
      <span className="muted">{plural(plans.filter(({ id }) => !isSeat(id)).length, "open plan")}</span>
      {totals.map(({ status, count }) => count > 0 && <Status key={status} status={status} count={count} />)}
    </div>
  );
}

export function OverviewPage(): ReactNode {
  const { query } = useQueryState();
  const report = useRead("report", { full: query.full ? true : undefined }, { keepPrevious: true });
  const plans = useRead("plan list", NEWEST_PLANS);
  useTitle(report.data?.actionable ? `(${report.data.actionable}) Overview` : "Overview");
  return (
    <div className="page">
      <header className="cluster spread">
        <h1>Overview</h1>
        {report.data && <Tally report={report.data} />}
      </header>
      {plans.data?.total === 0 && report.data?.total === 0 ? (
        <FirstRun />
      ) : (
        <div className="overview">
          <Loaded query={report}>{(data) => <Findings report={data} />}</Loaded>
          <div className="stack loose">
            <Plans />
            <Machines />
            <Money />
          </div>
        </div>
      )}
    </div>
  );
}
