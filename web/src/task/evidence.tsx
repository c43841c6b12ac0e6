import type { ReactNode } from "react";
import { Link } from "wouter";
import { describeFinding, type JobResult, notesOn } from "../../../src/core/evidence.ts";
import { formatDuration, shortCommit } from "../../../src/core/text.ts";
import { useQueryState } from "../routes.ts";
import { Markdown } from "../ui/markdown.tsx";
import { Card } from "../ui/parts.tsx";
import { Word } from "../ui/word.tsx";
import { useLogs } from "./log-tabs.tsx";
import { type Shown, tabQuery } from "./shown.ts";
import { WordRow } from "./word-row.tsx";

export function Criteria({ task: { criteria, evidence, reviewer } }: { task: Shown }): ReactNode {
  if (criteria.length === 0) return null;
  const review = evidence?.review;
  const met = criteria.filter(({ state }) => state === "met").length;
  const unjudged = reviewer ? `${reviewer} has not judged this yet` : "No reviewer judges these";
  return (
    <Card
      title="Acceptance"
      aside={<span className="muted small">{review ? `${met} of ${criteria.length} met` : unjudged}</span>}
      flush
    >
      <ul className="rows task-rows">
        {criteria.map(({ criterion, state, evidence }, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: criteria are known by their number
          <WordRow key={index} word={state}>
            <Markdown text={criterion} />
            {evidence && (
              <div className="muted small">
                <Markdown text={evidence} />
              </div>
            )}
          </WordRow>
        ))}
        {review && (
          <li>
            <Word word={review.approved ? "approves" : "requests changes"} />
            <div className="stack tight">
              <span className="name">Review by {review.by}</span>
              <Markdown text={review.summary} />
              {review.changes.map(({ path, line, problem }) => (
                <div key={`${path}:${line}:${problem}`} className="task-quote">
                  {path && <code>{line ? `${path}:${line}` : path}</code>}
                  <Markdown text={problem} />
                </div>
              ))}
            </div>
          </li>
        )}
      </ul>
    </Card>
  );
}

function Job({ task, job }: { task: string; job: JobResult }): ReactNode {
  const { changed } = useQueryState();
  const log = useLogs(task).data?.logs.find(({ path }) => path === job.log);
  return (
    <WordRow word={job.problem ? "failed" : "passed"}>
      <code>{job.command}</code>
      <p className="meta">
        {[job.kind, job.problem, formatDuration(job.duration), ...notesOn(job)].map(
          (note) => note && <span key={note}>{note}</span>,
        )}
        {log && <Link href={changed(tabQuery("checks", { log: log.id }))}>Log</Link>}
      </p>
    </WordRow>
  );
}

export function Evidence({ task: { id, evidence, contract } }: { task: Shown }): ReactNode {
  if (!evidence)
    return (
      <Card title="Evidence">
        <p className="muted">None yet. Towline checks each commit itself, outside the agent's worktree.</p>
      </Card>
    );
  const { verdict, head, jobs, guards, review, acceptance } = evidence;
  const hasChecks = contract.checks.length > 0 || contract.smoke !== null;
  const aside = (
    <span className="cluster muted small">
      <Word word={verdict} /> at <code title={head}>{shortCommit(head)}</code>
    </span>
  );
  return (
    <Card title="Evidence" aside={aside} flush>
      <ul className="rows task-rows">
        {acceptance && (
          <WordRow word="accepted">
            By {acceptance.by}, although {acceptance.despite}.
            {acceptance.note && <p className="task-quote prewrap">{acceptance.note}</p>}
          </WordRow>
        )}
        {jobs.map((job) => (
          <Job key={job.log} task={id} job={job} />
        ))}
        {jobs.length === 0 && (
          <WordRow word="not run">{hasChecks ? "The checks were not run." : "The task has no checks."}</WordRow>
        )}
        {guards?.map((finding) => (
          <WordRow key={describeFinding(finding)} word={finding.accepted ? "accepted" : "failed"}>
            {describeFinding(finding)}
            <p className="meta">guard: {finding.kind}</p>
          </WordRow>
        ))}
        {!guards?.length && (
          <WordRow word={guards ? "passed" : "not run"}>
            {guards ? "The guards found nothing." : "The guards were not run."}
          </WordRow>
        )}
        {review && (
          <WordRow word={review.approved ? "passed" : "failed"}>
            {review.by} {review.approved ? "approves" : "requests changes"}.
          </WordRow>
        )}
      </ul>
    </Card>
  );
}
