import type { ReactNode } from "react";
import { Link } from "wouter";
import { shortIdOf } from "../../../src/core/task.ts";
import { grouped, listOf, plural, shortCommit } from "../../../src/core/text.ts";
import { describePath, joinedName } from "../../../src/core/whereabouts.ts";
import { taskUrl } from "../routes.ts";
import { usageRows } from "../ui/figures.ts";
import { Card, Facts } from "../ui/parts.tsx";
import { Status } from "../ui/status.tsx";
import { Word } from "../ui/word.tsx";
import type { Shown } from "./shown.ts";

export function Usage({ task: { usage } }: { task: Shown }): ReactNode {
  if (usage.attempts === 0) return null;
  const { total, input, cacheRead, cacheWrite, output } = usage.tokens;
  const kinds = { input, "cache read": cacheRead, "cache write": cacheWrite, output };
  return (
    <Card title="Usage" aside={<span className="muted small">{plural(usage.attempts, "attempt")}</span>}>
      <Facts className="figures" rows={usageRows(usage)} />
      {Boolean(total) && (
        <p className="meta">
          {Object.entries(kinds).map(([kind, count]) => (
            <span key={kind}>
              {grouped(count ?? 0)} {kind}
            </span>
          ))}
        </p>
      )}
    </Card>
  );
}

const TaskLink = ({ id }: { id: string }): ReactNode => (
  <Link className="name" href={taskUrl(id)}>
    {shortIdOf(id)}
  </Link>
);

export function Needs({ task: { needs, order, gates } }: { task: Shown }): ReactNode {
  if (needs.length + order.length + gates.length === 0) return null;
  const why = (provenance: string | null, evidence: string): ReactNode => (
    <p className="muted small">{[provenance, evidence].filter(Boolean).join(": ")}</p>
  );
  return (
    <Card title={gates.length > 0 ? "Needs and gates" : "Needs"}>
      {needs.map(({ task, status, provenance, evidence }) => (
        <div key={task}>
          <div className="cluster spread">
            <TaskLink id={task} /> <Status status={status} />
          </div>
          {why(provenance, evidence)}
        </div>
      ))}
      {order.map((task) => (
        <div key={task}>
          <TaskLink id={task} />
          {why(null, "It only comes first in the chain, and is not a need.")}
        </div>
      ))}
      {gates.map(({ state, reason, provenance, evidence }) => (
        <div key={reason}>
          <div className="cluster spread">
            {reason} <Word word={state}>gate: {state}</Word>
          </div>
          {why(provenance, evidence)}
        </div>
      ))}
    </Card>
  );
}

export function Details({ task }: { task: Shown }): ReactNode {
  const worktree = task.joinedWorktree ? describePath(task.joinedWorktree) : task.worktree;
  const { head, parent, parents, changes, landed, conflict, collisions, saves } = task;
  const builtOn = parents.length > 0 ? parents.map(shortIdOf).join(" + ") : task.base;
  const commit = (id: string | null, rest: string): ReactNode =>
    id && (
      <>
        <code title={id}>{shortCommit(id)}</code> {rest}
      </>
    );
  const lines = changes?.lines ? `, +${grouped(changes.lines.added)} −${grouped(changes.lines.removed)}` : "";
  return (
    <Card title="Details">
      <Facts
        rows={[
          ["Agent", task.agent],
          ["Machine", joinedName(task.machine)],
          ["Reviewer", task.reviewer],
          ["Branch", !task.replicaOf && <code key="branch">{task.branch}</code>],
          ["Head", commit(head, `${plural(changes?.total ?? 0, "file")}${lines}`)],
          ["Parent", commit(parent, builtOn) ?? builtOn],
          ["Landed", commit(landed, `in ${task.base}`)],
          ["Archived", task.archived?.how],
          ["Conflict", conflict && listOf(conflict.files)],
          ["Collided", collisions.map((each) => `with ${shortIdOf(each.task)} in ${listOf(each.files)}`).join("; ")],
          ["Tags", task.tags.join(", ")],
          ["Project", <code key="project">{task.project}</code>],
          ["Worktree", worktree && <code key="worktree">{worktree}</code>],
          ["Port", task.port],
          [
            "Saved",
            saves.length > 0 && (
              <pre key="saved" className="prewrap">
                {saves.map(({ ref }) => ref).join("\n")}
              </pre>
            ),
          ],
        ]}
      />
    </Card>
  );
}
