import { Maximize2, X } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useRead } from "../api/queries.ts";
import { catalogUrl, taskUrl, useQueryState } from "../routes.ts";
import { TaskView } from "../task/task-page.tsx";
import { useTitle } from "../ui/parts.tsx";
import { Loaded } from "../ui/states.tsx";
import { AttentionLinks, Filters } from "./filters.tsx";
import { listQueryOf, NO_FILTERS } from "./list-query.ts";
import { TaskRows } from "./task-rows.tsx";
import "./catalog.css";

const ROWS = 25;

/** It reads its own task, so it stays whatever becomes of the list. */
function Pane({ id }: { id: string }): ReactNode {
  const { query } = useQueryState();
  return (
    <aside className="catalog-pane card" aria-label="Open task">
      <div className="catalog-pane-bar cluster end">
        <Link
          className="icon-button"
          aria-label="Open as a page"
          title="Open as a page"
          href={taskUrl(id, { tab: query.tab, log: query.log, from: query.from, to: query.to })}
        >
          <Maximize2 aria-hidden />
        </Link>
        <Link
          className="icon-button"
          aria-label="Close the task"
          title="Close the task"
          data-close
          href={catalogUrl(listQueryOf(query))}
        >
          <X aria-hidden />
        </Link>
      </div>
      <TaskView key={id} id={id} isPane />
    </aside>
  );
}

export default function CatalogPage(): ReactNode {
  const { query, changed } = useQueryState();
  const list = useRead("task list", { ...listQueryOf(query), limit: ROWS }, { keepPrevious: true });
  useTitle("Catalog");
  return (
    <div className="page">
      <h1>Catalog</h1>
      <div className="catalog" data-open={Boolean(query.open)}>
        <div className="catalog-list stack">
          {list.data && <AttentionLinks attention={list.data.attention} />}
          <Filters />
          <Loaded query={list}>{(page) => <TaskRows page={page} />}</Loaded>
          {list.error && list.error.status !== 0 && <Link href={changed(NO_FILTERS)}>Clear the filters</Link>}
        </div>
        {query.open && <Pane id={query.open} />}
      </div>
    </div>
  );
}
