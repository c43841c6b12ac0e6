import type { Spent } from "../core/budget.ts";
import type { Launch } from "../core/launch.ts";
import type { Plan } from "../core/plan.ts";
import { isSeat } from "../core/seat.ts";
import type { Bid } from "../core/slots.ts";
import { awardSlots, slotsLeft } from "../core/slots.ts";
import type { Instant } from "../core/task.ts";
import { homeCap } from "../store/cap.ts";
import { pausedDeliveries } from "../store/deliveries.ts";
import { hasMovedSinceSettling, recordEvent } from "../store/events.ts";
import { awaitsForge } from "../store/forge-status.ts";
import { openLaunches } from "../store/launches.ts";
import { movingPlans, plans } from "../store/plans.ts";
import { questions, suspendingPermits } from "../store/questions.ts";
import {
  hasUnfinishedTask,
  hasWaitingRetry,
  nextWaitEnd,
  readyQueue,
  slotsInUse,
  tasksWithStatus,
} from "../store/tasks.ts";
import { moveTask } from "../store/transitions.ts";
import { liveWatches } from "../store/watches.ts";
import { retireWorktrees } from "../store/worktrees.ts";
import { attend } from "./attend.ts";
import type { Controller } from "./controller.ts";
import type { Lookout } from "./lookout.ts";
import { Placer } from "./machines/placer.ts";
import { demandOf, Placing } from "./machines/placing.ts";
import { conclusionStep, housekeepingStep, watchStep } from "./plan-steps.ts";
import { type Opening, PlanTurn } from "./plan-turn.ts";
import { ResourceTurn } from "./resources/turn.ts";
import { isBeingSteered } from "./seat/wake.ts";
import type { Steps } from "./steps.ts";

const HOUSEKEEPING = 10 * 60_000;

/** Decides what to do next from the store alone, so that it does not matter what woke it, or what a crash cut short. */
export class Loop {
  private readonly opened = new Map<string, Opening>();
  private housekeepingAt = 0;
  /** A pause that was over by then has had its chance in this turn. */
  private turnedAt = 0;

  constructor(
    private readonly controller: Controller,
    private readonly steps: Steps,
    private readonly lookout: Lookout,
  ) {}

  /**
   * Starts every step that is due. Gives the plans that are still moving, and when the next turn is due
   * if nothing else comes.
   */
  turn(): { moving: Plan[]; dueAt: Instant } {
    const { controller, steps } = this;
    const { store, environments, hosts } = controller;
    const lookAt = this.lookout.look();
    const { open, going, watched, isOver, resources } = store.write(() => {
      this.turnedAt = store.now();
      const watched = this.watchForges();
      const open = openLaunches(store);
      const sums = new Map<string, Spent>();
      const busy = open.filter((launch) => {
        if (launch.progress.ended) steps.start(conclusionStep(controller, launch));
        return launch.progress.ended || !attend(controller, launch, sums);
      });
      const placer = new Placer(controller, open, steps.reservations());
      const resources = new ResourceTurn(controller, steps, open, busy, placer);
      const turns = movingPlans(store).map(
        (plan) => new PlanTurn(controller, steps, plan, open, this.opened, new Placing(controller, placer), resources),
      );
      for (const turn of turns) turn.advance();
      resources.grant(turns);
      this.fillSlots(turns);
      for (const turn of turns) turn.prepareAhead();
      // Seats settle first: a plan that settles may give its seat a turn, which has not been offered a slot yet.
      const going = turns
        .toSorted((a, b) => Number(isSeat(b.plan.id)) - Number(isSeat(a.plan.id)))
        .filter((turn) => resources.keepsMoving(turn.plan.id) || !this.settle(turn, busy));
      // A seat that this turn has woken needs one of its own, and one that has come to rest frees the plans that waited.
      const seatsOf = (some: readonly Plan[]): string => some.flatMap(({ id }) => (isSeat(id) ? id : [])).join();
      const seats = seatsOf(movingPlans(store));
      const isOver = [turns, going].every((some) => seatsOf(some.map(({ plan }) => plan)) === seats);
      return { open, watched, going, isOver, resources };
    });
    const moving = going.map(({ plan }) => plan);
    // At a plan's end it waits for the last host, whose logs may be due too.
    if (performance.now() >= this.housekeepingAt && (moving.length > 0 || hosts.count === 0)) {
      this.housekeepingAt = performance.now() + HOUSEKEEPING;
      steps.start(housekeepingStep(controller));
    }
    const awaited = controller.machines.awaited();
    const needed = new Set([
      ...awaited,
      ...movingPlans(store).map(({ id }) => id),
      ...this.lookout.pending,
      ...resources.plans,
      ...[...open, ...liveWatches(store)].map(({ plan }) => plan),
    ]);
    environments.keepOnly(needed);
    controller.forges.keepOnly(needed);
    controller.machines.keep(needed);
    hosts.dismissSpare(new Set(moving.map(({ id }) => id)));
    const timers = going.map((turn) => (turn.isUnsettled ? 0 : this.nextTimer(turn.plan)));
    const staying = awaited.length > 0 ? store.now() + HOUSEKEEPING : Infinity;
    return { moving, dueAt: isOver ? Math.min(watched, lookAt, staying, resources.dueAt, ...timers) : 0 };
  }

  /** Starts the readings that are due, of plans at rest too, and gives the time of the next. */
  private watchForges(): Instant {
    const { controller, steps } = this;
    const { store, environments } = controller;
    const times = liveWatches(store).map((watch) => {
      const step = watchStep(controller, watch);
      if (!environments.of(watch.plan) || steps.has(step.subject) || steps.has(watch.plan)) return Infinity;
      if ((watch.dueAt ?? 0) > store.now()) return watch.dueAt ?? Infinity;
      steps.start(step);
      return Infinity;
    });
    return Math.min(...times);
  }

  private nextTimer({ id, status, until }: Plan): Instant {
    const { store, environments } = this.controller;
    if (!environments.of(id)) return Infinity;
    const pauses = pausedDeliveries(store, id).flatMap(({ pause }) =>
      pause?.until && pause.until >= this.turnedAt ? pause.until : [],
    );
    return Math.min(...pauses, ...(status === "active" ? [nextWaitEnd(store, id) ?? Infinity, until ?? Infinity] : []));
  }

  private fillSlots(turns: readonly PlanTurn[]): void {
    const { store } = this.controller;
    const used = slotsInUse(store);
    for (const plan of this.steps.slots()) used.set(plan, (used.get(plan) ?? 0) + 1);
    const bids = turns.map((turn): Bid & { turn: PlanTurn } => {
      const { plan, mayStart, placing } = turn;
      return {
        turn,
        plan,
        mayStart,
        reviewsDue: turn.reviewsDue.filter((task) => placing.mayGo(demandOf(task))),
        running: used.get(plan.id) ?? 0,
        answered: suspendingPermits(store, plan.id).filter(({ state }) => state === "answered"),
        ready: (limit) =>
          placing.fromQueue((most) => readyQueue(store, plan.id, most).filter(({ id }) => !turn.isTaken(id)), limit),
        working: () => tasksWithStatus(store, plan.id, "working"),
      };
    });
    for (const {
      bid: { turn },
      claim,
    } of awardSlots(bids, slotsLeft(homeCap(store), used))) {
      if ("permit" in claim) {
        questions.update(store, claim.id, { suspends: false });
        turn.isUnsettled = true;
      } else if (!turn.placing.mayGo(demandOf(claim))) {
        // Those before it have filled its machines, so another task may have its slot.
        turn.isUnsettled = true;
      } else turn.start(claim.status === "verifying" ? claim : moveTask(store, claim, { status: "working" }));
    }
  }

  /** Marks a plan in which nothing more can move without a person, and says whether it did. */
  private settle(turn: PlanTurn, busy: readonly Launch[]): boolean {
    const { store, environments } = this.controller;
    const { plan } = turn;
    const awaitsMachine = turn.placing.isWaiting;
    if (awaitsMachine !== plan.awaitsMachine) plans.update(store, plan.id, { awaitsMachine });
    if (turn.isUnsettled || awaitsMachine || this.steps.any(plan.id) || busy.some((launch) => launch.plan === plan.id))
      return false;
    const isActive = plan.status === "active";
    let lacks: Plan["lacks"] = null;
    // It may be on its way, since a command writes before it rings. Its arrival wakes the plan again.
    if (!environments.of(plan.id)) lacks = "environment";
    else if ((isActive && nextWaitEnd(store, plan.id) !== null) || awaitsForge(store, plan, this.turnedAt))
      return false;
    else if (isActive && (turn.reviewsDue.length > 0 || readyQueue(store, plan.id, 1).length > 0)) {
      // Other plans hold the slots, and will free them, unless they are held for writers that may still be there.
      const ownSlotsFree = (slotsInUse(store).get(plan.id) ?? 0) < plan.maxParallel;
      if (ownSlotsFree && (this.steps.any() || busy.length > 0 || hasWaitingRetry(store))) return false;
      lacks = "slots";
    } else if (!hasUnfinishedTask(store, plan.id) && retireWorktrees(store, plan)) {
      turn.isUnsettled = true;
      return false;
    }
    if (lacks === null && isBeingSteered(this.controller, plan)) return false;
    if (plan.notify && !isSeat(plan.id) && lacks !== "environment" && hasMovedSinceSettling(store, plan.id)) {
      recordEvent(store, { plan: plan.id, task: null, kind: "settled", text: "" });
      turn.isUnsettled = true;
      return false;
    }
    plans.update(store, plan.id, { moving: false, lacks });
    this.opened.delete(plan.id);
    this.housekeepingAt = 0;
    return true;
  }
}
