import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Project } from "../core/plan.ts";
import { lockBehind } from "../git/locks.ts";
import { Abandoned } from "./steps.ts";

const PATIENCE = 60_000;
const PAUSE = 250;

/** A lock that has stood for as long as it would be waited for was most likely left by a git that was killed. */
function mayClear(lock: string | undefined): boolean {
  if (lock === undefined) return false;
  return Date.now() - (statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Infinity) < PATIENCE;
}

export interface Clock {
  /** Monotonic, so that setting the time neither ends a wait nor lengthens it. */
  now(): number;
  sleep(milliseconds: number): Promise<unknown>;
}

/** Lets one piece of work at a time change a project's repository or bring its mirror up to date. */
export class Maintenance {
  private readonly holders = new Map<number, Promise<unknown>>();
  private isStopping = false;

  constructor(private readonly clock: Clock = { now: () => performance.now(), sleep }) {}

  /**
   * `work` must check for itself that it is still wanted, since it may begin much later. It is run again when one of
   * git's own locks was in its way, as while the user's editor reads the repository.
   */
  async run<Result>({ id, name }: Pick<Project, "id" | "name">, work: () => Promise<Result>): Promise<Result> {
    const deadline = this.clock.now() + PATIENCE;
    for (;;) {
      const holder = this.holders.get(id);
      if (!holder) {
        try {
          return await this.hold(id, work);
        } catch (error) {
          if (!mayClear(lockBehind(error)) || this.clock.now() >= deadline) throw error;
        }
      } else if (this.clock.now() >= deadline) throw new Error(`other git work on ${name} did not end within a minute`);
      await Promise.race([this.clock.sleep(PAUSE * (0.5 + Math.random())), ...(holder ? [holder] : [])]);
      if (this.isStopping) throw new Abandoned();
    }
  }

  /** Those who wait give up, and leave their work to the next controller. */
  stop(): void {
    this.isStopping = true;
  }

  private hold<Result>(id: number, work: () => Promise<Result>): Promise<Result> {
    const result = work().finally(() => this.holders.delete(id));
    this.holders.set(
      id,
      result.catch(() => {}),
    );
    return result;
  }
}
