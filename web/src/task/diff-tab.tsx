import { FileDiff } from "lucide-react";
import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { shortCommit } from "../../../src/core/text.ts";
import { useRead } from "../api/queries.ts";
import { useQueryState } from "../routes.ts";
import { Empty, Loaded } from "../ui/states.tsx";
import { DiffView } from "./diff-view.tsx";
import { type Shown, withCommits } from "./shown.ts";
import "./diff.css";

export default function DiffTab({ task }: { task: Shown }): ReactNode {
  const { query, changed } = useQueryState();
  const [, navigate] = useLocation();
  const attempts = withCommits(task);
  const [from, to] = [query.from, query.to].map((given) => Number(given) || undefined);
  const hasCommit = Boolean(task.head || to || task.replicas.some(({ head }) => head));
  const pinnedTo = [task.parent, task.head, attempts.length].join();
  const diff = useRead("task diff", { task: task.id, from, to }, { pinnedTo, enabled: hasCommit });
  const end = (key: "from" | "to", label: string, usual: string): ReactNode => (
    <label className="diff-end">
      <span className="muted small">{label}</span>
      <select value={query[key] ?? ""} onChange={({ target }) => navigate(changed({ [key]: target.value }))}>
        <option value="">{usual}</option>
        {attempts.map(({ number, kind, head }) => (
          <option key={number} value={number}>
            Attempt {number} · {kind} · {shortCommit(head ?? "")}
          </option>
        ))}
      </select>
    </label>
  );
  return (
    <>
      {attempts.length > 0 && (
        <div className="cluster">
          {end("from", "From", "The parent")}
          {end("to", "To", "The latest commit")}
          {task.mailbox.open && <span className="diff-hint muted small">Choose a line's number to comment on it.</span>}
        </div>
      )}
      {hasCommit ? (
        <Loaded query={diff}>
          {(shown) =>
            shown.diff === "" ? (
              <Empty icon={FileDiff} title="No change">
                {shown.note ?? `${shortCommit(shown.parent)} and ${shortCommit(shown.head)} have the same files.`}
              </Empty>
            ) : (
              <DiffView key={shown.parent + shown.head} shown={shown} takesMail={task.mailbox.open} />
            )
          }
        </Loaded>
      ) : (
        <Empty icon={FileDiff} title="No commit yet">
          The diff shows when an attempt has ended and its work is collected.
        </Empty>
      )}
    </>
  );
}
