import { unslotted } from "../../core/decide.ts";
import { isDueReplicas, isReplicating } from "../../core/replica.ts";
import { resetOf, resourcesFor } from "../../core/resource.ts";
import type { Task } from "../../core/task.ts";
import { bases } from "../../store/plans.ts";
import { dropWaiter, joinLine, locks, mayTake, type Wish } from "../../store/resources.ts";
import type { Store } from "../../store/store.ts";
import { moveTask } from "../../store/transitions.ts";

/** What a launch is to have for itself alone. Each resource comes with the task whose settings name it. */
export interface Use extends Wish {
  namedBy: ReadonlyMap<string, Task>;
}

/** Undoes the transaction of a launch whose resources are not to be had. */
class MustWait extends Error {
  constructor(readonly use: Use) {
    super(`${use.id} must wait for a resource`);
  }
}

function takingOf(id: string, purpose: Use["purpose"], namedBy: ReadonlyMap<string, Task>): Use | undefined {
  const [first] = namedBy.values();
  if (!first) return undefined;
  // A task that has stood in line for its attempt is finished before others are begun.
  const goesFirst = purpose === "verify" && first.spec.settings.resource !== undefined;
  return { id, plan: first.plan, purpose, resources: [...namedBy.keys()].sort(), goesFirst, namedBy };
}

export function attemptUse(task: Task): Use | undefined {
  return takingOf(task.id, "attempt", new Map(task.spec.settings.resource?.map((name) => [name, task])));
}

/** `id` is what waits: the task, or the subject of a baseline or a combination. */
export function checksUse(
  id: string,
  purpose: Exclude<Use["purpose"], "attempt">,
  jobs: readonly { task: Task; command: string }[],
): Use | undefined {
  const namedBy = new Map<string, Task>();
  for (const { task, command } of jobs)
    for (const name of resourcesFor(task.spec.settings, [command]))
      if (!namedBy.has(name) || resetOf(task.spec.settings, name) !== undefined) namedBy.set(name, task);
  return takingOf(id, purpose, namedBy);
}

/** Keeps its resources for a task that has been given a slot, and says so. If it must wait in line, it gives the slot back. */
export function reserveForAttempt(store: Store, task: Task): boolean {
  // Its replicas are the users, and picking among them only reads.
  const use = task.status !== "working" || isReplicating(task) || isDueReplicas(task) ? undefined : attemptUse(task);
  if (!use) return true;
  const { namedBy: _tasks, ...wish } = use;
  const granted = mayTake(store, wish);
  joinLine(store, wish, granted);
  if (!granted) moveTask(store, task, unslotted(task));
  return granted;
}

/** It belongs in the transaction that stores the launch, so that the reset is owed before anything can run. */
export function takeResources(store: Store, launch: string, use: Use): void {
  if (!mayTake(store, use)) throw new MustWait(use);
  dropWaiter(store, use.id);
  for (const [id, task] of use.namedBy)
    locks.insert(store, {
      id,
      plan: use.plan,
      task: task.id,
      purpose: use.purpose,
      launch,
      commit: bases.get(store, task.base).commit,
      reset: resetOf(task.spec.settings, id) ?? null,
      state: "used",
      resetLaunch: null,
      doubts: [],
      failures: 0,
      failure: null,
      dueAt: 0,
      since: store.now(),
    });
}

/** Runs the transaction of a launch. If its resources are not to be had, all that is stored is its place in line. */
export function writeOrWait<Result>(store: Store, write: () => Result): Result | undefined {
  try {
    return store.write(write);
  } catch (error) {
    if (!(error instanceof MustWait)) throw error;
    const { namedBy: _tasks, ...wish } = error.use;
    store.write(() => joinLine(store, wish, false));
    return undefined;
  }
}
