import { withAdditions } from "../../core/addition.ts";
import { additionsTo, removedAdditions } from "../../store/additions.ts";
import type { Store } from "../../store/store.ts";
import { tasks } from "../../store/tasks.ts";
import type { LoadedPlan, PinnedTask } from "./load.ts";

/** The written tasks, with those that `task add` has given the stored plan. `retried` counts even if it is cancelled. */
export function wantedTasks(
  store: Store,
  plan: string,
  written: readonly PinnedTask[],
  retried?: string,
): PinnedTask[] {
  const removed = removedAdditions(store, plan);
  const standing = additionsTo(store, plan).filter(
    ({ shortId }) => !removed.has(shortId) || `${plan}/${shortId}` === retried,
  );
  return withAdditions(written, standing, (shortId) => tasks.find(store, `${plan}/${shortId}`));
}

/** All that would run, which is what must be shown, checked and agreed to. */
export function asItWouldRun(store: Store, plan: string, loaded: LoadedPlan, retried?: string): LoadedPlan {
  return { ...loaded, tasks: wantedTasks(store, plan, loaded.tasks, retried) };
}
