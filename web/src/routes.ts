import { useCallback } from "react";
import { useSearchParams } from "wouter";
import type { Action } from "../../src/http/actions.ts";

type Query = Record<string, unknown>;

function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).flatMap(([key, value]) => (value ? [[key, String(value)]] : []));
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

const encoded = (id: string): string =>
  id
    .split("/")
    .map(encodeURIComponent)
    .join("/")
    .replace(/%2B|%40/g, decodeURIComponent);

export const planUrl = (id: string, query: Query = {}): string => withQuery(`/plans/${encoded(id)}`, query);
export const taskUrl = (id: string, query: Query = {}): string => withQuery(`/tasks/${encoded(id)}`, query);
export const catalogUrl = (query: Query = {}): string => withQuery("/tasks", query);

/** The view that shows what a reading command would print, if there is one. */
export function viewOf({ operation, input }: Action): string | undefined {
  const { task, plan } = input;
  if (operation === "task list") return catalogUrl(input);
  if (operation === "plan show" && typeof plan === "string") return planUrl(plan);
  if (typeof task !== "string") return undefined;
  if (operation === "task show" || operation === "task context") return taskUrl(task);
  if (operation === "task diff") return taskUrl(task, { tab: "diff" });
  return operation === "task logs" ? taskUrl(task, { tab: "transcript" }) : undefined;
}

/** The URL's query, as state. `changed` gives this page's URL with some of it replaced, or dropped if undefined. */
export function useQueryState(): { query: Record<string, string | undefined>; changed(change: Query): string } {
  const [params] = useSearchParams();
  const changed = useCallback(
    (change: Query) => withQuery(location.pathname, { ...Object.fromEntries(params), ...change }),
    [params],
  );
  return { query: Object.fromEntries(params), changed };
}
