import type { Effect } from "../core/effects.ts";
import { betweenCrashPoints } from "./crash-points.ts";

declare global {
  /** The bundler replaces it with a constant, which is true only in the crash sweep's own build. */
  var CRASH_POINTS: boolean | undefined;
}

/** Does one thing to the outside. Its intent must be on record, and the crash sweep kills the process on either side. */
export function effect<Result>(name: Effect, act: () => Result): Result {
  return globalThis.CRASH_POINTS ? betweenCrashPoints(name, act) : act();
}
