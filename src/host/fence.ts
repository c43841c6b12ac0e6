import type { Instant } from "../core/task.ts";
import { readIfPresent } from "../system/files.ts";
import type { Home } from "../system/home.ts";

/** A joined machine's lease, as its hosts read it. */
export interface LeaseFile {
  /** Tells this machine from another that takes its name. */
  holder: string;
  term: string;
  until: Instant;
  length: number;
}

const LOOK_EVERY = 250;

export function readLeaseFile(home: Home): LeaseFile | undefined {
  try {
    return JSON.parse(readIfPresent(home.lease) ?? "");
  } catch {
    return undefined;
  }
}

/** Both clocks count, since the one stands still in a machine's sleep and the other can be set back. */
export class LeaseClock {
  private seen: { until: Instant; at: number } | undefined;

  constructor(private readonly clocks = { wall: Date.now, steady: (): number => performance.now() }) {}

  holds({ until, length }: LeaseFile): boolean {
    const { wall, steady } = this.clocks;
    if (this.seen?.until !== until) this.seen = { until, at: steady() + Math.min(length, until - wall()) };
    return wall() < until && steady() < this.seen.at;
  }
}

/** Calls `lapse` once the term is over. The host does this itself, since whatever renews the lease may have died. */
export function watchLease(home: Home, term: string, lapse: () => void): void {
  const clock = new LeaseClock();
  const look = (): void => {
    const lease = readLeaseFile(home);
    if (lease?.term === term && clock.holds(lease)) setTimeout(look, LOOK_EVERY);
    else lapse();
  };
  look();
}
