import type { Instant } from "./task.ts";

/** One call of an operation. `duration` leaves out what it waited for on purpose. */
export interface Timing {
  at: Instant;
  operation: string;
  duration: number;
}

export const TIMINGS_KEPT = 3_600_000;
