import type { HostEvent } from "../../core/launch.ts";
import type { Store } from "../../store/store.ts";
import { ingest } from "../ingest.ts";

/** Events are gathered for longer as more sessions run, up to this many milliseconds. */
const LONGEST = 50;
const SESSIONS_PER_MILLISECOND = 10;

interface Arrival {
  launch: string;
  events: HostEvent[];
  offset: number;
  /** `matters` is as `ingest` gives it. */
  stored(matters: boolean): void;
}

/**
 * Stores the events of many launches in one transaction, since each commit waits for the disk. Those that a crash
 * catches here are read again from their journals. So a fault of the store must end the controller, and never be passed over.
 */
export class Gatherer {
  private readonly arrivals: Arrival[] = [];
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly store: Store) {}

  add(arrival: Arrival, sessions: number): void {
    this.arrivals.push(arrival);
    this.timer ??= setTimeout(() => this.flush(), Math.min(LONGEST, sessions / SESSIONS_PER_MILLISECOND));
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const arrivals = this.arrivals.splice(0);
    if (arrivals.length === 0) return;
    const matter = this.store.write(() =>
      arrivals.map(({ launch, events, offset }) => ingest(this.store, launch, events, offset)),
    );
    for (const [index, { stored }] of arrivals.entries()) stored(matter[index] === true);
  }
}
