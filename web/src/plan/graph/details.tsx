import { X } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { Link } from "wouter";
import { type CriticalPath, describePath } from "../../../../src/core/critical-path.ts";
import { shortIdOf } from "../../../../src/core/task.ts";
import { formatDuration } from "../../../../src/core/text.ts";
import { useQueryState } from "../../routes.ts";
import { Choice } from "./choices.tsx";
import { useScene } from "./model.ts";
import { LineDetails, TaskDetails } from "./selection.tsx";

function PathDetails({ path }: { path: CriticalPath }): ReactNode {
  return (
    <>
      <p className="small muted">{describePath(path)}</p>
      <ol className="graph-choices">
        {path.tasks.map(({ id, time }) => (
          <Choice key={id} node={shortIdOf(id)}>
            {time === null ? "not started" : formatDuration(time)}
          </Choice>
        ))}
      </ol>
      <p className="small muted">Select a task to see where it stands, or an edge to see its evidence.</p>
    </>
  );
}

/** What is selected, or with nothing selected the critical path. */
export function Details({ path }: { path: CriticalPath }): ReactNode {
  const { tasks, gates, lines, selected = "" } = useScene();
  const { changed } = useQueryState();
  const task = tasks.get(selected);
  const line = task
    ? undefined
    : (lines.get(selected) ?? [...lines.values()].find(({ source }) => source === selected));
  const gate = line && gates.get(line.source);
  const joins = line && `${line.target} ${line.kind === "need" ? "needs" : "follows"} ${line.source}`;
  const heading = useRef<HTMLHeadingElement>(null);
  const shown = useRef(selected);
  // A link in here goes with what it replaces, and would drop the focus.
  useEffect(() => {
    if (shown.current !== selected && document.activeElement === document.body)
      heading.current?.focus({ preventScroll: true });
    shown.current = selected;
  }, [selected]);
  return (
    <section className="graph-details stack" aria-label="Details">
      <div className="graph-details-head">
        <h2 ref={heading} tabIndex={-1}>
          {task?.title ?? (gate ? `Gate ${gate.name}` : (joins ?? "Critical path"))}
        </h2>
        {(task ?? line) && (
          <Link className="icon-button" href={changed({ at: undefined })} replace aria-label="Clear the selection">
            <X aria-hidden />
          </Link>
        )}
      </div>
      {task && <TaskDetails id={selected} task={task} />}
      {line && <LineDetails line={line} gate={gate} />}
      {!task && !line && <PathDetails path={path} />}
    </section>
  );
}
