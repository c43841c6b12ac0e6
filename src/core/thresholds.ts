/** When the report takes something for stuck. All but `repeats` are in milliseconds. */
export interface Thresholds {
  /** With no tool activity. */
  idle: number;
  /** The same, inside an open tool call. */
  openCall: number;
  /** Of one call, while the worktree does not change. */
  repeats: number;
  /** Of waiting beside a free slot. */
  freeSlot: number;
  /** From a turn's start to its session. */
  launch: number;
  /** For how long an abandoned launch is shown as such. */
  abandoned: number;
  /** From a recipient's last activity until its mail is due. */
  mail: number;
  /** Between two alarms for one finding. */
  alarm: number;
  /** An operation's 95th percentile, and its slowest call. */
  slowTypical: number;
  slowest: number;
}

const MINUTE = 60_000;

const DEFAULTS: Thresholds = {
  idle: 10 * MINUTE,
  openCall: 45 * MINUTE,
  repeats: 5,
  freeSlot: 5 * MINUTE,
  launch: 2 * MINUTE,
  abandoned: 360 * MINUTE,
  mail: MINUTE,
  alarm: 60 * MINUTE,
  slowTypical: 5000,
  slowest: 30_000,
};

export const THRESHOLD_NAMES = Object.keys(DEFAULTS) as (keyof Thresholds)[];

export function withDefaults(given: Partial<Thresholds>): Thresholds {
  return { ...DEFAULTS, ...given };
}
