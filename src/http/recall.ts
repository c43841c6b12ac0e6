import type { Instant } from "../core/task.ts";
import type { Surface } from "../operations/context.ts";

const MOST_KEPT = 20;

/** The forge's last answers, for requests that say `Cache-Control: max-stale=<seconds>`. A page asks at every change. */
export class Recall {
  private readonly answers = new Map<string, { at: Instant; value: Promise<unknown> }>();

  constructor(private readonly now: () => Instant) {}

  within(cacheControl: string | undefined): Surface["recall"] {
    const seconds = Number(/\bmax-stale=(\d+)/.exec(cacheControl ?? "")?.[1] ?? 0);
    if (seconds === 0) return undefined;
    return <Value>(key: string, read: () => Promise<Value>): Promise<Value> => {
      const known = this.answers.get(key);
      if (known && Math.abs(this.now() - known.at) < seconds * 1000) return known.value as Promise<Value>;
      const value = read();
      value.catch(() => this.answers.delete(key));
      this.answers.set(key, { at: this.now(), value });
      for (const old of [...this.answers.keys()].slice(0, -MOST_KEPT)) this.answers.delete(old);
      return value;
    };
  }
}
