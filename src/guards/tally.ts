/** How often each thing occurs. */
export class Tally {
  private readonly counts = new Map<string, number>();

  constructor(items: Iterable<string> = []) {
    for (const item of items) this.add(item);
  }

  add(item: string): void {
    this.counts.set(item, this.of(item) + 1);
  }

  of(item: string): number {
    return this.counts.get(item) ?? 0;
  }

  /** Uses one up, if one is left. */
  take(item: string): boolean {
    const count = this.of(item);
    if (count > 0) this.counts.set(item, count - 1);
    return count > 0;
  }
}

/** The items that `others` has no counterpart for. Each of the others answers for one item. */
export function without<T>(items: readonly T[], others: readonly T[], keyOf: (item: T) => string): T[] {
  const left = new Tally(others.map(keyOf));
  return items.filter((item) => !left.take(keyOf(item)));
}

/** The part of `items` for which `holds` is true. Of nothing, all. */
export function share<T>(items: Iterable<T>, holds: (item: T) => boolean): number {
  const all = [...items];
  return all.length === 0 ? 1 : all.filter(holds).length / all.length;
}
