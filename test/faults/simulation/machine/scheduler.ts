import { setImmediate as promisesSettled } from "node:timers/promises";
import { perSeed, world } from "../world.ts";
import type { Process } from "./processes.ts";

interface Step {
  at: number;
  /** With none, it is the world's own. */
  owner: Process | undefined;
  run: (() => void) | undefined;
}

/** The last step of the queue is the next. */
export const scheduler = perSeed(() => ({ queue: [] as Step[], running: undefined as Process | undefined, steps: 0 }));

function enqueue(step: Step) {
  const { queue } = scheduler;
  let index = queue.length;
  while (index > 0 && queue[index - 1].at <= step.at) index--;
  queue.splice(index, 0, step);
  return step;
}

export function schedule(owner: Process | undefined, delay: number, run: () => void) {
  return enqueue({ at: world.steady + delay, owner, run });
}

export function pause(delay: number) {
  return new Promise<void>((resolve) => void schedule(scheduler.running, delay, resolve));
}

/**
 * Runs the next step that is due by `limit`, and says whether there was one. Processes reach each other only through
 * steps, so all the promises that a step settles belong to its owner.
 */
export async function takeStep(limit: number) {
  const { queue } = scheduler;
  while (queue.length > 0 && queue[queue.length - 1].at <= limit) {
    const step = queue.pop();
    const { owner, run } = step;
    if (!run || owner?.isAlive === false) continue;
    world.steady = Math.max(world.steady, step.at);
    if (owner && owner.stalledUntil > world.steady) {
      step.at = owner.stalledUntil;
      enqueue(step);
      continue;
    }
    scheduler.running = owner;
    scheduler.steps++;
    try {
      run();
    } catch (error) {
      void Promise.reject(error);
    }
    await promisesSettled();
    scheduler.running = undefined;
    return true;
  }
  return false;
}
