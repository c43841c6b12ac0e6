import type { ReactNode } from "react";
import { Link } from "wouter";
import { clip, formatDuration, shortCommit } from "../../../src/core/text.ts";
import { onMachine } from "../../../src/core/whereabouts.ts";
import { useQueryState } from "../routes.ts";
import { Markdown } from "../ui/markdown.tsx";
import { Card } from "../ui/parts.tsx";
import { Age, useNow } from "../ui/time.tsx";
import { useLogs } from "./log-tabs.tsx";
import { type Shown, tabQuery, withCommits } from "./shown.ts";
import { WordRow } from "./word-row.tsx";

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
            <WordRow key={number} word={outcome ?? (endedAt ? "ended" : "running")}>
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
            </WordRow>
          );
        })}
      </ol>
    </Card>
  );
}
