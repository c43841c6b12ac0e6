import type { ReactNode } from "react";
import { Link } from "wouter";
import { isWorkers } from "../../../src/core/attempt.ts";
import { shortIdOf } from "../../../src/core/task.ts";
import { clip, formatDuration, shortCommit } from "../../../src/core/text.ts";
import { onMachine } from "../../../src/core/whereabouts.ts";
import { taskUrl, useQueryState } from "../routes.ts";
import { costOf } from "../ui/figures.ts";
import { Markdown } from "../ui/markdown.tsx";
import { Card } from "../ui/parts.tsx";
import { Reason } from "../ui/sentence.tsx";
import { Age, useNow } from "../ui/time.tsx";
import { Word } from "../ui/word.tsx";
import { useLogs } from "./log-tabs.tsx";
import { type Shown, tabQuery } from "./shown.ts";

/** The attempts that a diff can begin or end at. */
export const withCommits = ({ attempts }: Shown): Shown["attempts"] =>
  attempts.filter((attempt) => attempt.head && isWorkers(attempt));

function Elapsed({ since }: { since: number }): ReactNode {
  return formatDuration(Math.max(0, useNow() - since));
}

export function Attempts({ task }: { task: Shown }): ReactNode {
  const { changed } = useQueryState();
  const logs = useLogs(task.id).data?.logs.filter((log) => log.task === task.id && log.kind === "transcript");
  const committed = withCommits(task);
  if (task.attempts.length === 0) return null;
  return (
    <Card title="Attempts" flush>
      <ol className="rows task-rows">
        {task.attempts.map((attempt) => {
          const { number, kind, agent, machine, outcome, summary, head, startedAt, endedAt } = attempt;
          const log = logs?.findLast((each) => each.attempt === number);
          const from = committed.findLast((each) => each.number < number)?.number;
          return (
            <li key={number}>
              <Word word={outcome ?? (endedAt ? "ended" : "running")} />
              <div>
                <span className="name">
                  {number}. {kind}
                </span>
                <p className="meta">
                  <span>{agent + onMachine(machine)}</span>
                  <span>{endedAt ? formatDuration(endedAt - startedAt) : <Elapsed since={startedAt} />}</span>
                  <Age at={startedAt} />
                  {log && <Link href={changed(tabQuery("transcript", { log: log.id }))}>Transcript</Link>}
                  {head && committed.includes(attempt) && (
                    <Link href={changed(tabQuery("diff", { from, to: number }))}>Changes in {shortCommit(head)}</Link>
                  )}
                </p>
                {summary && <Markdown text={clip(summary, 600, "… (the rest is in the transcript)")} />}
              </div>
            </li>
          );
        })}
      </ol>
    </Card>
  );
}

export function Replicas({ task: { replicas, choice } }: { task: Shown }): ReactNode {
  if (replicas.length === 0) return null;
  return (
    <Card title="Replicas" flush>
      <ul className="rows task-rows">
        {replicas.map(({ id, agent, machine, state, head, usage, reason, activity }) => (
          <li key={id}>
            <Word word={state} />
            <div>
              <Link className="name" href={taskUrl(id)}>
                {shortIdOf(id)}
              </Link>
              <p className="meta">
                <span>{agent + onMachine(machine)}</span>
                {usage.cost.total !== null && <span>{costOf(usage)}</span>}
                {head && <Link href={taskUrl(id, { tab: "diff" })}>Changes in {shortCommit(head)}</Link>}
              </p>
              <p className="small">
                {choice?.kind === "pick" && choice.replica === id ? (
                  <Reason text={`${choice.by ? `By ${choice.by}. ` : ""}${choice.reason}`} />
                ) : reason ? (
                  <Reason text={reason} />
                ) : (
                  activity
                )}
              </p>
            </div>
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function History({ task: { history } }: { task: Shown }): ReactNode {
  const { changes, total } = history;
  if (total === 0) return null;
  const aside = total > changes.length && (
    <span className="muted small">
      the last {changes.length} of {total}
    </span>
  );
  return (
    <Card title="History" aside={aside}>
      {changes.toReversed().map(({ at, by, command }) => (
        <div key={`${at} ${command}`}>
          <code>{clip(command, 140)}</code>
          <p className="meta">
            <span>{by}</span>
            <Age at={at} />
          </p>
        </div>
      ))}
    </Card>
  );
}
