import { ArrowRight, Lock } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { shortIdOf } from "../../../../src/core/task.ts";
import type { TaskSummary } from "../../../../src/operations/plan/summary.ts";
import { taskUrl, useQueryState } from "../../routes.ts";
import { Fix } from "../../ui/fix.tsx";
import { StatusIcon } from "../../ui/status.tsx";
import { type Line, useScene } from "./model.ts";

/** A node's name, as a link that selects `to`. */
export function Choice({ node, to = node, children }: { node: string; to?: string; children?: ReactNode }): ReactNode {
  const { tasks, gates } = useScene();
  const task = tasks.get(node);
  return (
    <li>
      <Link href={useQueryState().changed({ at: to })} replace>
        {task ? <StatusIcon status={task.status} /> : <Lock aria-hidden />}
        <span className="truncate">{task?.title ?? `Gate ${gates.get(node)?.name}`}</span>
        <span className="small muted">{children}</span>
      </Link>
    </li>
  );
}

export function Lines({ title, lines, end }: { title: string; lines: Line[]; end: "source" | "target" }): ReactNode {
  if (lines.length === 0) return null;
  return (
    <div>
      <h3 className="eyebrow">{title}</h3>
      <ul className="graph-choices">
        {lines.map((line) => (
          <Choice key={line.id} node={line[end]} to={line.id}>
            {line.provenance ?? line.kind}
          </Choice>
        ))}
      </ul>
    </div>
  );
}

export function OpenTask({ task }: { task: TaskSummary | undefined }): ReactNode {
  if (!task) return null;
  return (
    <>
      {task.fix && <Fix command={task.fix} />}
      <Link className="button graph-open" href={taskUrl(task.id)}>
        Open {shortIdOf(task.id)} <ArrowRight aria-hidden />
      </Link>
    </>
  );
}
