/** From one offset up to another, which is left out. */
export interface Span {
  start: number;
  end: number;
}

export const holds = (span: Span, offset: number): boolean => span.start <= offset && offset < span.end;

/** Counted from 1. It reads the text up to `offset`, where `Source.lineAt` keeps an index. */
export const lineAt = (text: string, offset: number): number => text.slice(0, offset).split("\n").length;

/** The index of the first item that starts at or after `offset`. The items are in order. */
export function firstFrom(items: readonly { start: number }[], offset: number): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((items[middle]?.start ?? offset) < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function startingIn<T extends { start: number }>(items: readonly T[], span: Span): T[] {
  return items.slice(firstFrom(items, span.start), firstFrom(items, span.end));
}

export function anyStartsIn(items: readonly { start: number }[], span: Span): boolean {
  return firstFrom(items, span.start) < firstFrom(items, span.end);
}

/** In order, and less those that start inside another. */
export function outermost<T extends Span>(spans: readonly T[]): T[] {
  const kept: T[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    if (span.start >= (kept.at(-1)?.end ?? 0)) kept.push(span);
  }
  return kept;
}

/** The one that holds `offset`, of spans that are in order and do not nest. */
export function spanAt<T extends Span>(spans: readonly T[], offset: number): T | undefined {
  const span = spans[firstFrom(spans, offset + 1) - 1];
  return span && holds(span, offset) ? span : undefined;
}
