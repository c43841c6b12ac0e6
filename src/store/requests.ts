import type { Request, Wish } from "../core/request.ts";
import type { Task } from "../core/task.ts";
import { recordEvent } from "./events.ts";
import { plans } from "./plans.ts";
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

export function noteProgress(store: Store, { id }: Request, change: Request["progress"]): void {
  requests.update(store, id, { progress: { ...requests.get(store, id).progress, ...change } });
}

export function grantRequest(store: Store, { id }: Request): void {
  requests.update(store, id, { outcome: { done: true } });
}

export function refuseRequest(store: Store, { id }: Request, message: string, fix: string | null): void {
  requests.update(store, id, { outcome: { done: false, message, fix } });
}

/** Ends the plan's landings that have not moved their base yet, and their checks. Gives what they may still cause. */
export function withdrawLandings(store: Store, plan: string, why = "the plan was stopped"): string[] {
  const isOnForge = plans.get(store, plan).flags.pr;
  const landings = openRequests(store, plan).filter(({ wish }) => wish.kind === "land");
  store.run("DELETE FROM combinations WHERE plan = ? AND key IS NULL AND outcome IS NULL", plan);
  return landings.flatMap((request) => {
    const { merging } = request.progress;
    const rest = merging
      ? [`The forge has been asked to merge #${merging.number}. Only there can it be taken out of a merge queue.`]
      : [];
    refuseRequest(
      store,
      request,
      isOnForge ? [`The landing is withdrawn: ${why}.`, ...rest].join(" ") : `Nothing was landed: ${why}.`,
      request.key,
    );
    return rest;
  });
}

/** A `land` that waits for the forge was given for the work as it was then. */
export function withdrawLandingOf(store: Store, { id, plan }: Task, why: string): void {
  const isAwaited =
    plans.get(store, plan).flags.pr &&
    openRequests(store, plan).some(({ wish }) => wish.kind === "land" && wish.tasks.includes(id));
  if (!isAwaited) return;
  withdrawLandings(store, plan, `${id} ${why}`);
  recordEvent(store, { plan, task: id, kind: "note", text: `the landing is withdrawn, since it ${why}` });
}
