import type { Launch } from "../../core/launch.ts";
import type { Plan } from "../../core/plan.ts";
import { grantable, type Lock, type Waiter } from "../../core/resource.ts";
import type { Instant } from "../../core/task.ts";
import { launches } from "../../store/launches.ts";
import { nudgePlan } from "../../store/plans.ts";
import { allLocks, allWaiters, dropWaiter, lapsedAttempts, locks, unlock, waiters } from "../../store/resources.ts";
import type { Controller } from "../controller.ts";
import type { Placer } from "../machines/placer.ts";
import type { Steps } from "../steps.ts";
import { doubtsAfter, failReset, placeReset, resetStep } from "./reset.ts";

/** What the line needs to know of a plan's turn. */
interface Mover {
  plan: Plan;
  mayStart: boolean;
  isUnsettled: boolean;
}

/** The resources' part in one turn of the loop: it ends uses, starts resets, and decides who is next. */
export class ResourceTurn {
  /** When the next reset that has failed is to be tried again. */
  dueAt: Instant = Infinity;
  private readonly locks: Lock[];
  private readonly waiting: Map<string, Waiter>;
  /** The checks that would have started in this turn. Any other has left the line. */
  private readonly asked = new Set<string>();
  /** The resources that only a person can free. */
  private readonly stuck = new Set<string>();
  private readonly goingOn = new Set<string>();

  /** `busy` are the open launches that wait for no person. It may set plans moving, so it comes before their turns. */
  constructor(
    private readonly controller: Controller,
    private readonly steps: Steps,
    private readonly open: readonly Launch[],
    private readonly busy: readonly Launch[],
    private readonly placer: Placer,
  ) {
    this.locks = allLocks(controller.store).flatMap((lock) => this.afterLaunch(lock) ?? []);
    for (const lock of this.locks) this.advance(lock);
    this.waiting = new Map(allWaiters(controller.store).map((waiter) => [waiter.id, waiter]));
  }

  /** The plans whose environments will be needed, even if they are at rest. */
  get plans(): string[] {
    return [...this.locks, ...this.waiting.values()].map(({ plan }) => plan);
  }

  /** Whether checks that are otherwise due must wait. `id` is a task, or the subject of a baseline or a combination. */
  holdsBack(id: string): boolean {
    const waiter = this.waiting.get(id);
    if (!waiter || waiter.purpose === "attempt") return false;
    this.asked.add(id);
    return !waiter.granted;
  }

  /** Whether the plan has a reset to run, or waits for a resource that will come free with no person. */
  keepsMoving(plan: string): boolean {
    return this.goingOn.has(plan);
  }

  /** It comes after the plans have advanced, and before slots are filled. */
  grant(turns: readonly Mover[]): void {
    if (this.waiting.size === 0) return;
    const { store } = this.controller;
    const movers = new Map(turns.map((turn) => [turn.plan.id, turn]));
    const lapsed = lapsedAttempts(store);
    const line: Waiter[] = [];
    for (const waiter of allWaiters(store)) {
      const turn = movers.get(waiter.plan);
      if (turn && this.hasLeft(waiter, turn.plan, lapsed)) {
        dropWaiter(store, waiter.id);
        turn.isUnsettled = true;
      } else if (turn && (turn.mayStart || waiter.purpose !== "attempt")) line.push(waiter);
      // It keeps its place, but what it could not use is not kept for it.
      else if (waiter.granted) waiters.update(store, waiter.id, { granted: false });
    }
    for (const { id, plan } of grantable(line, new Set(this.locks.map(({ id }) => id)), this.stuck)) {
      waiters.update(store, id, { granted: true });
      const turn = movers.get(plan);
      if (turn) turn.isUnsettled = true;
    }
    for (const { plan, granted, resources } of line)
      if (!granted && !resources.some((name) => this.stuck.has(name))) this.goingOn.add(plan);
  }

  private hasLeft({ id, purpose, revision }: Waiter, plan: Plan, lapsed: ReadonlySet<string>): boolean {
    // A plan whose repositories are being read asks for nothing.
    if (this.steps.has(id) || this.steps.has(plan.id)) return false;
    if (revision !== plan.revision) return true;
    return purpose === "attempt" ? plan.status !== "active" || lapsed.has(id) : !this.asked.has(id);
  }

  /** The lock as it is once its launch has closed, however that came about. Undefined if the resource is then free. */
  private afterLaunch(lock: Lock): Lock | undefined {
    const { store } = this.controller;
    const id = lock.state === "used" ? lock.launch : lock.state === "resetting" ? lock.resetLaunch : null;
    if (id === null || this.open.some((launch) => launch.id === id)) return lock;
    const doubts = doubtsAfter(store, lock, launches.get(store, id));
    if (lock.reset === null && doubts.length === 0) return void unlock(store, lock.id);
    locks.update(store, lock.id, { state: "owed", doubts });
    if (lock.state === "resetting") failReset(store, lock, "its result could not be read");
    nudgePlan(store, lock.plan);
    return locks.get(store, lock.id);
  }

  private advance(lock: Lock): void {
    const { store, environments } = this.controller;
    const { id, plan, state, dueAt, doubts } = lock;
    const needsPerson =
      state === "failed" ||
      (state === "used" && !this.busy.some((launch) => launch.id === lock.launch)) ||
      (state === "owed" && !environments.of(plan));
    if (needsPerson) this.stuck.add(id);
    else this.goingOn.add(plan);
    if (needsPerson || state !== "owed") return;
    if (dueAt > store.now()) this.dueAt = Math.min(this.dueAt, dueAt);
    // A host that saves or removes such a worktree would be taken for what was left in it.
    else if (!this.open.some(({ worktree }) => doubts.includes(worktree))) {
      const placement = placeReset(this.controller, this.placer, lock);
      if (!("wait" in placement)) this.steps.start(resetStep(this.controller, lock, placement));
    }
  }
}
