/** Each node's id, with the ids that it must come after. */
export type Graph = ReadonlyMap<string, readonly string[]>;

export function invert(graph: Graph): Map<string, string[]> {
  const dependents = new Map<string, string[]>([...graph.keys()].map((id) => [id, []]));
  for (const [id, needs] of graph) for (const need of needs) dependents.get(need)?.push(id);
  return dependents;
}

/**
 * Walks depth first, without recursion because a plan can be 100,000 tasks deep. `order` has needs before their
 * dependents, and otherwise keeps the graph's order. `cycles` share no node, and each ends with its first.
 */
export function sortGraph(graph: Graph): { order: string[]; cycles: string[][] } {
  const order: string[] = [];
  const cycles: string[][] = [];
  const done = new Set<string>();
  const depthOf = new Map<string, number>();
  for (const root of graph.keys()) {
    if (done.has(root)) continue;
    const path = [{ id: root, next: 0 }];
    depthOf.set(root, 0);
    let reportedDepth = -1;
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const need = graph.get(top.id)?.[top.next++];
      if (need === undefined) {
        path.pop();
        reportedDepth = Math.min(reportedDepth, path.length - 1);
        depthOf.delete(top.id);
        done.add(top.id);
        order.push(top.id);
        continue;
      }
      const depth = depthOf.get(need);
      if (depth !== undefined && depth > reportedDepth) {
        cycles.push([...path.slice(depth).map((step) => step.id), need]);
        reportedDepth = path.length - 1;
      } else if (depth === undefined && !done.has(need) && graph.has(need)) {
        depthOf.set(need, path.length);
        path.push({ id: need, next: 0 });
      }
    }
  }
  return { order, cycles };
}

/** Each item after those of the others that it needs, and otherwise as given. */
export function inOrderOfNeeds<Item>(
  items: readonly Item[],
  idOf: (item: Item) => string,
  edgesOf: (item: Item) => readonly { need: string }[],
): Item[] {
  const byId = new Map(items.map((item) => [idOf(item), item]));
  const graph = new Map([...byId].map(([id, item]) => [id, edgesOf(item).map(({ need }) => need)]));
  return sortGraph(graph).order.flatMap((id) => byId.get(id) ?? []);
}

/** For each node, the number of nodes on the longest path that starts at it and leads through its dependents. */
export function remainingPaths(graph: Graph): Map<string, number> {
  const lengths = new Map<string, number>();
  for (const id of sortGraph(graph).order.reverse()) {
    const length = lengths.get(id) ?? 1;
    lengths.set(id, length);
    for (const need of graph.get(id) ?? []) lengths.set(need, Math.max(lengths.get(need) ?? 1, length + 1));
  }
  return lengths;
}

/** Every node that can be reached from `start`, nearest first. */
export function reachable(graph: Graph, start: string): string[] {
  const found = new Set(graph.get(start));
  for (const id of found) for (const next of graph.get(id) ?? []) found.add(next);
  return [...found];
}
