import { Search } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { CATEGORIES, CATEGORY_NAMES } from "../../../src/core/catalog.ts";
import { TASK_STATUSES } from "../../../src/core/task.ts";
import { grouped } from "../../../src/core/text.ts";
import type { ResultOf } from "../../../src/operations/table.ts";
import { useRead } from "../api/queries.ts";
import { useQueryState } from "../routes.ts";
import { listQueryOf, NO_FILTERS } from "./list-query.ts";

const TYPING = 200;

function SearchField(): ReactNode {
  const { query, changed } = useQueryState();
  const search = query.search ?? "";
  const [typed, setTyped] = useState<string>();
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (history.state?.search) field.current?.focus();
  }, []);
  useEffect(() => {
    if (typed === undefined) return;
    const timer = setTimeout(() => {
      navigate(changed({ search: typed, cursor: undefined }), { replace: true });
      setTyped((now) => (now === typed ? undefined : now));
    }, TYPING);
    return () => clearTimeout(timer);
  }, [typed, changed]);
  return (
    <label className="catalog-search">
      <Search aria-hidden />
      <input
        ref={field}
        data-search
        type="search"
        aria-label="Search tasks"
        placeholder="Search id, title, tag or project"
        value={typed ?? search}
        onChange={({ target }) => setTyped(target.value)}
      />
    </label>
  );
}

function Choice({ name, label, options }: { name: string; label: string; options: readonly string[] }): ReactNode {
  const { query, changed } = useQueryState();
  const value = query[name] ?? "";
  return (
    <select
      aria-label={label}
      value={value}
      onChange={({ target }) => navigate(changed({ [name]: target.value, cursor: undefined }))}
    >
      <option value="">Any {name}</option>
      {[...new Set([...options, value])].map((option) => option && <option key={option}>{option}</option>)}
    </select>
  );
}

export function Filters(): ReactNode {
  const { query, changed } = useQueryState();
  const { plans = [] } = useRead("plan list", { limit: 200 }).data ?? {};
  return (
    <search className="cluster">
      <SearchField />
      <Choice name="status" label="Status" options={TASK_STATUSES} />
      <Choice name="project" label="Project" options={plans.flatMap(({ projects }) => projects).toSorted()} />
      <Choice name="plan" label="Plan" options={plans.map(({ id }) => id)} />
      <label className="cluster">
        <input
          type="checkbox"
          checked={Boolean(listQueryOf(query).all)}
          onChange={({ target }) => navigate(changed({ all: target.checked, cursor: undefined }))}
        />
        Archived too
      </label>
    </search>
  );
}

/** The counts are of the whole home, so a link drops the other filters. */
export function AttentionLinks({ attention }: { attention: ResultOf<"task list">["attention"] }): ReactNode {
  const { query, changed } = useQueryState();
  return (
    <nav className="catalog-attention" aria-label="Attention">
      {CATEGORIES.map((name) => {
        const isChosen = query.attention === name;
        return (
          <Link
            key={name}
            className="card"
            aria-current={isChosen || undefined}
            href={changed({ ...NO_FILTERS, attention: isChosen ? undefined : attention[name].filter })}
          >
            <strong>{grouped(attention[name].count)}</strong> <span>{CATEGORY_NAMES[name]}</span>
          </Link>
        );
      })}
    </nav>
  );
}
