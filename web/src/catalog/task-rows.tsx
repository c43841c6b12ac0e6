import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { plural } from "../../../src/core/text.ts";
import type { ResultOf } from "../../../src/operations/table.ts";
import { catalogUrl, useQueryState } from "../routes.ts";
import { Command } from "../ui/command.tsx";
import { Empty } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { listQueryOf, NO_FILTERS } from "./list-query.ts";

export function TaskRows({
  page: { tasks, total, archivedLeftOut, nextCursor, filters },
}: {
  page: ResultOf<"task list">;
}): ReactNode {
  const { query, changed } = useQueryState();
  const isFiltered = Object.values(filters).some(Boolean);
  return (
    <div className="card">
      {tasks.length === 0 && (
        <Empty icon={SearchX} title={isFiltered ? "No task matches" : "There is no task here"}>
          {isFiltered ? (
            <Link href={changed(NO_FILTERS)}>Clear the filters</Link>
          ) : (
            <Command command="towline run plan.yaml" />
          )}
        </Empty>
      )}
      <ul className="catalog-rows" aria-label="Tasks">
        {tasks.map(({ id, status, project, title, summary, goalMissing }) => (
          <li key={id}>
            <Link
              data-row
              href={catalogUrl({ ...listQueryOf(query), open: id, tab: query.tab })}
              aria-current={id === query.open || undefined}
            >
              <span>
                <Status status={status} />
              </span>
              <span className="catalog-title truncate">{title}</span>
              <span className="catalog-id truncate muted small">
                {project} / {id}
              </span>
              <span className="catalog-summary truncate muted small">{goalMissing ? "No goal" : summary}</span>
            </Link>
          </li>
        ))}
      </ul>
      <footer className="catalog-foot cluster spread">
        <p className="muted small" role="status">
          {tasks.length < total && `${tasks.length} of `}
          {plural(total, "task")}
          {tasks.length > 1 && ", oldest first"}
          {archivedLeftOut > 0 && (
            <>
              .{" "}
              <Link href={changed({ all: true, cursor: undefined })}>
                Add {plural(archivedLeftOut, "archived task")}
              </Link>
            </>
          )}
        </p>
        <div className="cluster">
          {query.cursor && (
            <Link className="button" href={changed({ cursor: undefined })}>
              First page
            </Link>
          )}
          {nextCursor && (
            <Link className="button" href={changed({ cursor: nextCursor })}>
              Next page
            </Link>
          )}
        </div>
      </footer>
    </div>
  );
}
