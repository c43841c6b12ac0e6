import type { Layout } from "./definition.ts";
import { type Graph, remainingPaths, sortGraph } from "./graph.ts";

export interface LayoutTask {
  id: string;
  project: string;
  layout: Layout;
  needs: readonly string[];
  /** For a task that has started, the ordering that it was given then. It gets no other. */
  keptOrder?: readonly string[];
}

export interface Placement {
  /** The tasks that a chain puts before it, although it does not need them. */
  order: string[];
  /** The tasks whose heads it is built on. None means the base. */
  parents: string[];
  awaitsBase: boolean;
  rank: number;
}

/** How far to look for a need that another need already holds. Past it, git drops the surplus parent at dispatch. */
const SEARCH_LIMIT = 500;

export function layOut(tasks: readonly LayoutTask[]): Map<string, Placement> {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const before = (task: LayoutTask): string[] => [...task.needs, ...(task.keptOrder ?? [])];
  const startedFirst = [...tasks.filter((task) => task.keptOrder), ...tasks.filter((task) => !task.keptOrder)];
  const { order } = sortGraph(new Map(startedFirst.map((task) => [task.id, before(task)])));
  // A need in another project only orders the work.
  const builtOn = new Map(
    tasks.map((task) => [task.id, before(task).filter((id) => byId.get(id)?.project === task.project)]),
  );

  const orderOf = new Map(tasks.map((task) => [task.id, [...(task.keptOrder ?? [])]]));
  const chained = new Map([...builtOn].filter(([id]) => byId.get(id)?.layout === "chain"));
  const chainParent = chainParents(order, chained);
  for (const [id, parent] of chainParent) {
    if (byId.get(id)?.keptOrder || builtOn.get(id)?.includes(parent)) continue;
    orderOf.get(id)?.push(parent);
    builtOn.get(id)?.push(parent);
  }
  // A task that has started cannot be moved onto another, which may leave a gap that only a join can close.
  const hasNoGap = [...chainParent].every(([id, parent]) => builtOn.get(id)?.includes(parent));

  const ranks = remainingPaths(new Map(tasks.map(({ id, needs }) => [id, [...needs, ...(orderOf.get(id) ?? [])]])));
  const place = new Map(order.map((id, index) => [id, index]));
  return new Map(
    tasks.map(({ id, layout }) => {
      const below = layout === "chain" && hasNoGap ? chainParent.get(id) : undefined;
      const parents = below === undefined ? independent(builtOn.get(id) ?? [], builtOn, place) : [below];
      const awaitsBase = layout === "wait" && parents.length > 1;
      return [id, { order: orderOf.get(id) ?? [], parents, awaitsBase, rank: ranks.get(id) ?? 1 }];
    }),
  );
}

/**
 * One parent for each task, such that all its needs are among its ancestors. Going from the last task to the first,
 * each becomes the parent of the top of every stack that holds one of its dependents. Tasks that never meet again
 * stay side by side.
 *
 *     a ─ b ─ d            a ─ b ─ c ─ d
 *     ├── c ──┘     →      └── e
 *     └── e
 */
function chainParents(order: readonly string[], needs: Graph): Map<string, string> {
  const dependents = new Map<string, string[]>(order.map((id) => [id, []]));
  for (const [id, list] of needs) for (const need of list) dependents.get(need)?.push(id);
  const parents = new Map<string, string>();
  const shortcuts = new Map<string, string>();
  for (const id of order.toReversed()) {
    for (const dependent of dependents.get(id) ?? []) {
      let top = dependent;
      while (top !== id) {
        const above = shortcuts.get(top);
        shortcuts.set(top, id);
        if (above === undefined) parents.set(top, id);
        top = above ?? id;
      }
    }
  }
  return parents;
}

/** The candidates that no other candidate is built on. */
function independent(candidates: readonly string[], builtOn: Graph, place: ReadonlyMap<string, number>): string[] {
  if (candidates.length < 2) return [...candidates];
  const earliest = candidates.reduce((least, id) => Math.min(least, place.get(id) ?? 0), Infinity);
  const held = new Set(candidates.flatMap((id) => builtOn.get(id) ?? []));
  let visits = 0;
  for (const id of held) {
    if (++visits > SEARCH_LIMIT) break;
    if ((place.get(id) ?? 0) > earliest) for (const ancestor of builtOn.get(id) ?? []) held.add(ancestor);
  }
  return candidates.filter((id) => !held.has(id));
}
