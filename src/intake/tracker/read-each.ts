import { MAX_CONCURRENT_READS } from "./limits.ts";

/** `Promise.all` over a few at a time. It starts nothing more after a failure. */
export async function readEach<T, R>(items: readonly T[], read: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  const queue = [...items.entries()].reverse();
  const drain = async (): Promise<void> => {
    try {
      for (let next = queue.pop(); next; next = queue.pop()) results[next[0]] = await read(next[1]);
    } finally {
      queue.length = 0;
    }
  };
  await Promise.all(Array.from({ length: MAX_CONCURRENT_READS }, drain));
  return results;
}
