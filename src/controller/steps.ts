import { messageOf } from "../core/errors.ts";
import { MachineLost } from "../core/machine.ts";
import type { Trouble } from "../core/trouble.ts";
import type { Store } from "../store/store.ts";
import { logError } from "./log.ts";
import type { Reservation } from "./machines/placer.ts";

export interface Step {
  plan: string;
  /** What the step has to itself while it runs: a task, a worktree or the plan. */
  subject: string;
  /** It has been given an agent's slot, which the store does not show yet. */
  hasSlot?: boolean;
  reserved?: Reservation;
  run(): Promise<void> | void;
  /** Records the failure, so that the step is not tried again until a person has acted. */
  fail(message: string, remedy?: string): void;
}

/** Ends a step with no failure on record, so that it is decided again. */
export class Abandoned extends Error {}

/** The effects that are under way. Each was decided from the store, so the next controller can decide it again. */
export class Steps {
  private readonly running = new Map<string, Pick<Step, "plan" | "hasSlot" | "reserved"> & { done: Promise<void> }>();

  constructor(
    private readonly store: Store,
    private readonly wake: () => void,
    private readonly troubleOf = (error: unknown): Trouble => ({ message: messageOf(error) }),
  ) {}

  has(subject: string): boolean {
    return this.running.has(subject);
  }

  /** With no plan, whether any at all is running. */
  any(plan?: string): boolean {
    return [...this.running.values()].some((step) => plan === undefined || step.plan === plan);
  }

  /** How many of a plan's steps have a subject that begins so. */
  count(plan: string, prefix: string): number {
    return [...this.running].filter(([subject, step]) => step.plan === plan && subject.startsWith(prefix)).length;
  }

  /** The plan of each step that has a slot. */
  slots(): string[] {
    return [...this.running.values()].flatMap(({ plan, hasSlot }) => (hasSlot ? plan : []));
  }

  reservations(): (Reservation & { subject: string })[] {
    return [...this.running].flatMap(([subject, { reserved }]) => (reserved ? { ...reserved, subject } : []));
  }

  start({ plan, subject, hasSlot, reserved, run, fail }: Step): void {
    if (this.has(subject)) return;
    const done = Promise.resolve()
      .then(run)
      .catch((error: unknown) => {
        // Whatever a lost machine was to do is decided again.
        if (error instanceof Abandoned || error instanceof MachineLost) return;
        logError(subject, error);
        const { message, remedy } = this.troubleOf(error);
        this.store.write(() => fail(message, remedy));
      })
      .then(() => {
        this.running.delete(subject);
        this.wake();
      });
    this.running.set(subject, { plan, hasSlot, reserved, done });
  }

  async finished(): Promise<void> {
    await Promise.all([...this.running.values()].map(({ done }) => done));
  }
}
