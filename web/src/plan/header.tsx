import { CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { shortIdOf } from "../../../src/core/task.ts";
import { plural, shortCommit } from "../../../src/core/text.ts";
import type { ResultOf } from "../../../src/operations/table.ts";
import { catalogUrl } from "../routes.ts";
import { usageRows } from "../ui/figures.ts";
import { Fix, FixButton } from "../ui/fix.tsx";
import { Facts } from "../ui/parts.tsx";
import { Reason } from "../ui/sentence.tsx";
import { Badge, Progress, Status } from "../ui/status.tsx";

function Notice({ reason, fix, excerpt }: { reason: string; fix: string | null; excerpt?: string }): ReactNode {
  return (
    <div className={`notice tone-${fix ? "warn" : "info"}`}>
      {fix ? <TriangleAlert aria-hidden /> : <Info aria-hidden />}
      <div className="plan-reason">
        <p className="prewrap">
          <Reason text={reason} />
        </p>
        {excerpt && <pre className="output">{excerpt}</pre>}
        {fix && <Fix command={fix} primary />}
      </div>
    </div>
  );
}

export function PlanHeader({ plan }: { plan: ResultOf<"plan show"> }): ReactNode {
  const { id, title, status, done, revision, bases, tasks, counts, usage, offers, reason, fix, watching } = plan;
  // With no reason of the plan's own, its fix is that of a task.
  const stuck = !reason && fix ? tasks.find((task) => task.fix === fix) : undefined;
  return (
    <div className="stack plan-head">
      <div className="title-bar">
        <div className="stack tight">
          <div className="cluster">
            <h1>{title}</h1>
            <Status status={status} />
            {done && status === "active" && (
              <Badge tone="good" icon={CircleCheck}>
                done
              </Badge>
            )}
            {plan.landing && <Badge tone="violet">landing</Badge>}
          </div>
          <p className="meta">
            {id !== title && <span>{id}</span>}
            <span>revision {revision}</span>
            {bases.map(({ project, name, commit }) => (
              <span key={`${project} ${name}`}>
                {name} of {project} at <code>{shortCommit(commit)}</code>
              </span>
            ))}
            <Link href={catalogUrl({ plan: id })}>{plural(tasks.length, "task")}</Link>
          </p>
        </div>
        <div className="cluster">
          {offers.map(
            (command, index) =>
              !(reason && command === fix) && (
                <FixButton key={command} command={command} primary={done && index === 0} />
              ),
          )}
        </div>
      </div>
      <div className="plan-standing">
        <Progress counts={counts} />
        <Facts className="figures" rows={usage.attempts > 0 ? usageRows(usage) : []} />
      </div>
      {reason && <Notice reason={reason} fix={fix} excerpt={plan.failure?.excerpt} />}
      {stuck && <Notice reason={`${shortIdOf(stuck.id)}: ${stuck.reason ?? stuck.status}`} fix={fix} />}
      {watching?.reason && watching.reason !== reason && <Notice reason={watching.reason} fix={watching.fix} />}
    </div>
  );
}
