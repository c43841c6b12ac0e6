export interface Demand<Item> {
  limit: number;
  running: number;
  /** Best first. */
  ready: readonly Item[];
}

/**
 * Hands out the free slots. Each goes to the plan that is using the fewest, so plans share a cap evenly; a tie goes
 * to the one listed first.
 */
export function schedule<Item>(demands: readonly Demand<Item>[], freeSlots: number): Item[] {
  const queues = demands.map((demand) => ({ ...demand, taken: 0 }));
  const picked: Item[] = [];
  while (picked.length < freeSlots) {
    const [queue] = queues
      .filter(({ running, limit, taken, ready }) => running < limit && taken < ready.length)
      .sort((a, b) => a.running - b.running);
    const item = queue?.ready[queue.taken];
    if (!queue || item === undefined) break;
    picked.push(item);
    queue.taken += 1;
    queue.running += 1;
  }
  return picked;
}

/** The queue, with those last that overlap one that is running or that goes before them. They still take a free slot. */
export function apartFirst<Item>(
  queue: readonly Item[],
  running: readonly Item[],
  overlap: (one: Item, other: Item) => boolean,
): Item[] {
  const apart: Item[] = [];
  for (const item of queue) if (![...running, ...apart].some((other) => overlap(item, other))) apart.push(item);
  return [...apart, ...queue.filter((item) => !apart.includes(item))];
}
