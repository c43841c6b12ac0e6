import type { Request, Wish } from "../core/request.ts";
import type { Store } from "./store.ts";
import { Table } from "./table.ts";

export const requests = new Table<Request>("requests", ["wish", "progress", "outcome"]);

export function openRequests(store: Store, plan: string): Request[] {
  return requests.all(store, "INDEXED BY requests_open WHERE plan = ? AND outcome IS NULL ORDER BY id", plan);
}

export function openRequest(store: Store, plan: string, key: string): Request | undefined {
  return requests.first(store, "WHERE plan = ? AND key = ? AND outcome IS NULL", plan, key);
}

/** Gives the id of the request, which is an earlier one if the same is still open. */
export function makeRequest(store: Store, plan: string, key: string, wish: Wish): number {
  return (
    openRequest(store, plan, key)?.id ??
    requests.insert(store, { plan, key, wish, progress: {}, outcome: null, createdAt: store.now() })
  );
}

export function grantRequest(store: Store, { id }: Request): void {
  requests.update(store, id, { outcome: { done: true } });
}

export function refuseRequest(store: Store, { id }: Request, message: string, fix: string | null): void {
  requests.update(store, id, { outcome: { done: false, message, fix } });
}

export const WITHDRAWN = "Nothing was landed: the plan was stopped.";

/** Ends the plan's landings that have not moved their base yet, and their checks. */
export function withdrawLandings(store: Store, plan: string): void {
  for (const request of openRequests(store, plan).filter(({ wish }) => wish.kind === "land"))
    refuseRequest(store, request, WITHDRAWN, request.key);
  store.run("DELETE FROM combinations WHERE plan = ? AND key IS NULL AND outcome IS NULL", plan);
}
