import { setTimeout as sleep } from "node:timers/promises";
import { ForgeError } from "../core/forge-error.ts";
import type { Instant } from "../core/task.ts";

export interface Clock {
  now(): Instant;
  sleep(milliseconds: number): Promise<void>;
}

export const systemClock: Clock = { now: Date.now, sleep };

export type Quota = "rest" | "graphql";

const SECOND = 1000;
const FIRST_BACKOFF = 60 * SECOND;
const LONGEST_BACKOFF = 3600 * SECOND;

/** Spaces writes, and fails at once while a limit lasts: the caller has better things to do than wait here. */
export class RateLimits {
  private readonly blockedUntil = { rest: 0, graphql: 0, all: 0 };
  private backoff = FIRST_BACKOFF;
  private nextWriteAt = 0;

  constructor(
    private readonly clock: Clock,
    private readonly writeSpacing: number,
  ) {}

  async admit(quota: Quota, isWrite: boolean): Promise<void> {
    if (isWrite) {
      const now = this.clock.now();
      const turn = Math.max(now, this.nextWriteAt);
      this.nextWriteAt = turn + this.writeSpacing;
      if (turn > now) await this.clock.sleep(turn - now);
    }
    if (this.clock.now() < this.endOf(quota)) throw this.failure(quota);
  }

  served(): void {
    this.backoff = FIRST_BACKOFF;
  }

  /** A primary limit holds only its own quota. A secondary one holds both. */
  exceeded(quota: Quota, headers: Headers): ForgeError {
    const now = this.clock.now();
    const retryAfter = Number(headers.get("retry-after"));
    const reset = Number(headers.get("x-ratelimit-reset")) * SECOND;
    if (retryAfter > 0) this.blockedUntil.all = now + retryAfter * SECOND;
    else if (headers.get("x-ratelimit-remaining") === "0" && reset > now) this.blockedUntil[quota] = reset;
    else {
      this.blockedUntil.all = now + this.backoff;
      this.backoff = Math.min(2 * this.backoff, LONGEST_BACKOFF);
    }
    return this.failure(quota);
  }

  private endOf(quota: Quota): Instant {
    return Math.max(this.blockedUntil[quota], this.blockedUntil.all);
  }

  private failure(quota: Quota): ForgeError {
    const end = this.endOf(quota);
    return new ForgeError("rate-limit", `The forge's rate limit lasts until ${new Date(end).toISOString()}.`, end);
  }
}
