import { ownerIdOf } from "../../core/replica-id.ts";
import { hasStarted, isClosed, shortIdOf, type Task } from "../../core/task.ts";
import { listOf } from "../../core/text.ts";
import { deliveryOf } from "../../store/deliveries.ts";
import { eventsAfter } from "../../store/events.ts";
import type { Store } from "../../store/store.ts";
import { descendantsOf } from "../../store/tasks.ts";
import { namesOf } from "./names.ts";

const SHOWN = 20;

/** What the controller has said since event `since` about saving work, and about what it could not save. */
export function whatWasKept(store: Store, plan: string, since: number, task?: string): string[] {
  const events = eventsAfter(store, plan, since).filter(
    (event) =>
      (event.kind === "note" || event.kind === "warning") &&
      event.task &&
      (!task || task === event.task || task === ownerIdOf(event.task)),
  );
  const lines = events.slice(0, SHOWN).map((event) => `${shortIdOf(event.task ?? "")}: ${event.text}`);
  return events.length > SHOWN ? [...lines, "`towline task show` has the rest."] : lines;
}

/** What becomes of the tasks after one that is cancelled or done again. */
export function effectOnDescendants(store: Store, task: Task, until: string): string[] {
  const descendants = descendantsOf(store, task.id).filter(({ status }) => !isClosed(status));
  const started = descendants.filter(hasStarted);
  return [
    ...(descendants.length > 0 ? [`${namesOf(descendants, 10)} will wait until ${until}.`] : []),
    ...(started.length > 0 ? [`If it gets a new head, ${namesOf(started, 10)} will be restacked.`] : []),
  ];
}

/** Towline closes no pull request, so those of work that is given up are the user's to close. */
export function pullsLeftOpen(store: Store, some: readonly Task[]): string[] {
  const open = some.flatMap((task) => {
    const { number, reported } = (task.landed === null && deliveryOf(store, task)) || {};
    return number && reported?.state === "open" ? `#${number}` : [];
  });
  return open.length > 0 ? [`Still open on the forge: ${listOf([...new Set(open)], 20)}.`] : [];
}
