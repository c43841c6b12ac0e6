import { renameSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { CrashPoint, Effect } from "../core/effects.ts";

/** In the home. A file there that is named after a point arms it. */
export const CRASH_FOLDER = "crash-points";

/** Dies if the point is armed. The rename lets only one process do so, and leaves the proof. */
function pass(point: CrashPoint): void {
  const [, script = "", home = ""] = process.argv;
  const armed = join(home, CRASH_FOLDER, point);
  try {
    renameSync(armed, `${armed}.hit`);
  } catch {
    return;
  }
  writeFileSync(`${armed}.hit`, `${basename(script, ".cjs")} ${process.pid}`);
  process.kill(process.pid, "SIGKILL");
}

/** An act that fails has no second point, since nothing was done. */
export function betweenCrashPoints<Result>(name: Effect, act: () => Result): Result {
  const after = <Value>(value: Value): Value => {
    pass(`${name}.after`);
    return value;
  };
  pass(`${name}.before`);
  const result = act();
  return result instanceof Promise ? (result.then(after) as Result) : after(result);
}
