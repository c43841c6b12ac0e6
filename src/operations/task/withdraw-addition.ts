import { partsOf } from "../../core/addition.ts";
import { hasStarted, type Task } from "../../core/task.ts";
import { additions, additionsTo } from "../../store/additions.ts";
import { dropEdge } from "../../store/edges.ts";
import type { Store } from "../../store/store.ts";
import { tasks } from "../../store/tasks.ts";
import { rewire } from "../submit/wire.ts";

/**
 * For a task that has just been cancelled, if it was added. A task that was split has kept its whole contract, so it
 * and its other parts go on without this one, unless they are built on it already. Gives that task, if it goes on.
 */
export function withdrawAddition(store: Store, { id, plan, shortId }: Task): string | undefined {
  const all = additionsTo(store, plan);
  const own = all.find((addition) => addition.shortId === shortId);
  if (!own) return undefined;
  const isFree = (other: string): boolean => {
    const task = tasks.find(store, `${plan}/${other}`);
    return task !== undefined && !hasStarted(task) && task.parent === null;
  };
  const whole = own.splits !== null && isFree(own.splits) ? own.splits : undefined;
  if (whole !== undefined) {
    additions.update(store, own.id, { splits: null });
    dropEdge(store, `${plan}/${whole}`, id);
    for (const part of partsOf(whole, all).filter((each) => isFree(each.shortId))) {
      additions.update(store, part.id, { needs: part.needs.filter(({ task }) => task !== shortId) });
      dropEdge(store, `${plan}/${part.shortId}`, id);
    }
  }
  rewire(store, plan);
  return whole;
}
