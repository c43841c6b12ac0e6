import type { UseQueryResult } from "@tanstack/react-query";
import { ListChecks, ScrollText } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { useLocation } from "wouter";
import { shortIdOf } from "../../../src/core/task.ts";
import { oneLine } from "../../../src/core/text.ts";
import type { LogFile } from "../../../src/operations/task/log-files.ts";
import type { TaskLogs } from "../../../src/operations/task/logs.ts";
import type { ApiError } from "../api/client.ts";
import { grownLogs } from "../api/live.ts";
import { useRead } from "../api/queries.ts";
import { useQueryState } from "../routes.ts";
import { Empty, Loaded } from "../ui/states.tsx";
import { Word } from "../ui/word.tsx";
import { LogView } from "./log-view.tsx";
import type { Shown } from "./shown.ts";

export function useLogs(task: string): UseQueryResult<TaskLogs, ApiError> {
  return useRead("task logs", { task, list: true });
}

const TRIALS = { again: "again", parent: "on the parent" };

function nameOf({ task, attempt, kind, command, trial, result }: LogFile, owner: Shown): string {
  const own = task === owner.id ? owner.attempts.find(({ number }) => number === attempt) : undefined;
  const what =
    kind === "transcript"
      ? own && `${own.kind} by ${own.agent}`
      : [kind, trial && TRIALS[trial]].filter(Boolean).join(" ");
  const parts = [
    task !== owner.id && shortIdOf(task),
    `Attempt ${attempt}`,
    what,
    command && oneLine(command, 60),
    result,
  ];
  return parts.filter(Boolean).join(" · ");
}

function LogTab({ task, isTranscript, empty }: { task: Shown; isTranscript: boolean; empty: ReactNode }): ReactNode {
  const { query, changed } = useQueryState();
  const [, navigate] = useLocation();
  const listed = useLogs(task.id);
  const { refetch } = listed;
  const files = listed.data?.logs.filter(({ kind }) => (kind === "transcript") === isTranscript) ?? [];
  const isAwaited = !files.some(({ open }) => open);
  // A log can begin with no change to the store.
  useEffect(() => {
    if (!isAwaited) return undefined;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const stop = grownLogs.subscribe(() => {
      if (!grownLogs.get().tasks?.includes(task.id)) return;
      timer ??= setTimeout(() => {
        timer = undefined;
        void refetch();
      }, 300);
    });
    return () => {
      stop();
      clearTimeout(timer);
    };
  }, [isAwaited, refetch, task.id]);

  const file =
    files.find(({ id }) => id === query.log) ??
    files.findLast(({ trial, kind }) => !trial && kind !== "commit" && kind !== "teardown") ??
    files.at(-1);
  return (
    <Loaded query={listed}>
      {({ expired }) => (
        <>
          {expired && (
            <p className="muted small">
              Logs that were older than <code>keepLogs</code> have been removed.
            </p>
          )}
          {file && (
            <select
              className="task-choice"
              aria-label="Log"
              value={file.id}
              onChange={({ target }) => navigate(changed({ log: target.value }))}
            >
              {files.map((each) => (
                <option key={each.id} value={each.id}>
                  {nameOf(each, task)}
                </option>
              ))}
            </select>
          )}
          {file ? (
            <LogView
              key={file.id}
              file={file}
              tools={
                <>
                  {file.open && <Word word="running" />}
                  {file.result && <Word word={file.result === "passed" ? "passed" : "failed"}>{file.result}</Word>}
                </>
              }
            />
          ) : (
            empty
          )}
        </>
      )}
    </Loaded>
  );
}

export function TranscriptTab({ task }: { task: Shown }): ReactNode {
  const empty = (
    <Empty icon={ScrollText} title="No transcript">
      What the agent says and does shows here as it happens.
    </Empty>
  );
  return <LogTab task={task} isTranscript empty={empty} />;
}

export function ChecksTab({ task }: { task: Shown }): ReactNode {
  const { checks, smoke } = task.contract;
  const empty = (
    <Empty icon={ListChecks} title="No check has a log">
      {checks.length > 0 || smoke ? "Checks run when an attempt has left a commit." : "The task has no checks."}
    </Empty>
  );
  return <LogTab task={task} isTranscript={false} empty={empty} />;
}
