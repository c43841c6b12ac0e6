import { CircleCheck, CircleX, GitBranch, LoaderCircle, type LucideIcon } from "lucide-react";
import { memo, type ReactNode } from "react";
import { Link } from "wouter";
import type { PlanStack, Stacked } from "../../../src/core/plan-stack.ts";
import { shortIdOf } from "../../../src/core/task.ts";
import { listOf, plural, shortCommit } from "../../../src/core/text.ts";
import type { CombinedSummary, PlanSummary, TaskSummary } from "../../../src/operations/plan/summary.ts";
import { taskUrl } from "../routes.ts";
import { Fix } from "../ui/fix.tsx";
import { LineCounts } from "../ui/line-counts.tsx";
import { Card } from "../ui/parts.tsx";
import { Reason } from "../ui/sentence.tsx";
import { Badge, Status, type Tone, toneOf } from "../ui/status.tsx";
import { Word } from "../ui/word.tsx";
import { Pull } from "./pull.tsx";

const TOGETHER: Record<CombinedSummary["state"], [Tone, LucideIcon, string]> = {
  checking: ["warn", LoaderCircle, "being checked together"],
  passed: ["good", CircleCheck, "pass together"],
  failed: ["bad", CircleX, "fail together"],
};

function Together({ state }: CombinedSummary): ReactNode {
  const [tone, icon, text] = TOGETHER[state];
  return (
    <Badge tone={tone} icon={icon}>
      {text}
    </Badge>
  );
}

interface RowProps {
  place: number;
  base: string;
  entry: Stacked;
  task: TaskSummary;
}

const Row = memo(function Row({ place, base, entry, task }: RowProps): ReactNode {
  const { id, branch, builtOn, size, pullRequest } = entry;
  const below = listOf(builtOn.map(shortIdOf)) || base;
  return (
    <li className="stacked" data-row tabIndex={-1}>
      <span className={`stacked-place tone-${toneOf(task.status)}`} aria-hidden>
        {place}
      </span>
      <div className="stack tight">
        <div className="cluster">
          <Link className="name" href={taskUrl(id)} data-open>
            {task.title}
          </Link>
          <Status status={task.status} />
          {task.verdict && <Word word={task.verdict} />}
        </div>
        <p className="meta">
          <code>{branch}</code>
          <span>on {builtOn.length > 1 ? `a join of ${below}` : below}</span>
          {size && (
            <span>
              <Link href={taskUrl(id, { tab: "diff" })}>{plural(size.files, "file")}</Link>{" "}
              {size.lines && <LineCounts {...size.lines} />}
            </span>
          )}
        </p>
        {task.reason && (
          <p className="small prewrap">
            <Reason text={task.reason} />
          </p>
        )}
        {task.fix && <Fix command={task.fix} />}
      </div>
      {pullRequest && <Pull pull={pullRequest} />}
    </li>
  );
});

export function StackTab({ plan, stacks }: { plan: PlanSummary; stacks: PlanStack[] }): ReactNode {
  const tasks = new Map(plan.tasks.map((task) => [task.id, task]));
  return stacks.map(({ project, base, commit, tasks: entries, pullRequest }, index) => {
    const combined = plan.bases[index]?.combined;
    const title = (
      <>
        <GitBranch aria-hidden /> {base} of {project} <code className="muted">{shortCommit(commit)}</code>
      </>
    );
    const aside = (
      <div className="cluster small muted">In landing order, from the top {combined && <Together {...combined} />}</div>
    );
    return (
      <Card key={`${project} ${base}`} title={title} aside={aside} flush>
        {pullRequest && (
          <div className="stack-whole stack tight">
            <p className="eyebrow">One pull request for all</p>
            <Pull pull={pullRequest} />
          </div>
        )}
        <ol className="rows">
          {entries.map((entry, place) => {
            const task = tasks.get(entry.id);
            return task && <Row key={entry.id} place={place + 1} base={base} entry={entry} task={task} />;
          })}
        </ol>
      </Card>
    );
  });
}
