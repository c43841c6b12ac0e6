import { formatTime } from "../clock-time.ts";
import type { Instant } from "../task.ts";

/** The time of a report. It notes the thresholds that it is asked about, so that nobody need poll for the next. */
export class Moment {
  /** When the same facts will next give other findings. */
  nextChange: Instant = Infinity;

  constructor(readonly now: Instant) {}

  hasPassed(instant: Instant): boolean {
    if (instant > this.now) this.nextChange = Math.min(this.nextChange, instant);
    return instant <= this.now;
  }

  format(instant: Instant): string {
    return formatTime(instant, this.now);
  }
}
