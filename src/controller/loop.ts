import type { Launch } from "../core/launch.ts";
import { isHalted, type Plan } from "../core/plan.ts";
import { schedule } from "../core/schedule.ts";
import type { Task } from "../core/task.ts";
import { homeCap } from "../store/cap.ts";
import { openLaunches } from "../store/launches.ts";
import { basesOf, movingPlans, plans } from "../store/plans.ts";
import { hasUnfinishedTask, moveTask, readyQueue, slotsInUse, tasksWithStatus } from "../store/tasks.ts";
import { idleWorktreesOwed, retireCheckWorktrees } from "../store/worktrees.ts";
import { awaitsBaseline } from "./baseline.ts";
import type { Controller } from "./controller.ts";
import { deliver } from "./deliver.ts";
import { dispatch } from "./dispatch.ts";
import { taskOf } from "./launching.ts";
import { baselineStep, conclusionStep, openingStep, releaseStep, subjectOf, taskStep } from "./plan-steps.ts";
import type { Steps } from "./steps.ts";
import { awaitsChecks, startChecks } from "./verify.ts";

/** Decides what to do next from the store alone, so that it does not matter what woke it, or what a crash cut short. */
export class Loop {
  /** For each plan, the wake that its mirrors were last brought up to date for. */
  private readonly opened = new Map<string, number>();
  private open: Launch[] = [];

  constructor(
    private readonly controller: Controller,
    private readonly steps: Steps,
  ) {}

  /** Starts every step that is due, and returns the plans that are still moving. */
  turn(): Plan[] {
    const { store, environments, hosts } = this.controller;
    const moving = store.write(() => {
      this.open = openLaunches(store);
      for (const launch of this.open) this.attend(launch);
      const all = movingPlans(store);
      this.fillSlots(all.filter((plan) => this.advance(plan)));
      return all.filter((plan) => !this.settle(plan));
    });
    const ids = new Set(moving.map(({ id }) => id));
    environments.keepOnly(ids);
    hosts.dismissSpare(ids);
    return moving;
  }

  private attend(launch: Launch): void {
    const { store, hosts } = this.controller;
    const isUnwanted = (): boolean =>
      isHalted(plans.get(store, launch.plan)) || (launch.task !== null && !taskOf(store, launch));
    if (launch.progress.ended) this.steps.start(conclusionStep(this.controller, launch));
    else if (launch.purpose !== "release" && isUnwanted()) hosts.stop(launch.id);
  }

  private isBusy(subject: string): boolean {
    return this.steps.has(subject) || this.open.some(({ task }) => task === subject);
  }

  /** Takes further what the plan has begun, and says whether it may begin more. */
  private advance(plan: Plan): boolean {
    const { controller, steps } = this;
    const { store } = controller;
    const canLaunch = controller.environments.of(plan.id) !== undefined;
    if (canLaunch) this.release(plan);
    this.verify(plan, canLaunch && !isHalted(plan));

    const mayStart = plan.status === "active" && canLaunch && this.prepare(plan);
    for (const task of tasksWithStatus(store, plan.id, "working")) {
      if (this.isBusy(task.id)) continue;
      if (mayStart) steps.start(taskStep(controller, task, dispatch));
      else moveTask(store, task, { status: "ready" });
    }
    return mayStart;
  }

  private release(plan: Plan): void {
    for (const worktree of idleWorktreesOwed(this.controller.store, plan.id, plan.maxParallel)) {
      const running = this.open.filter((launch) => launch.plan === plan.id && launch.purpose === "release").length;
      if (running < plan.maxParallel && !this.isBusy(subjectOf(worktree)))
        this.steps.start(releaseStep(this.controller, worktree));
    }
  }

  private verify(plan: Plan, mayCheck: boolean): void {
    const { controller, steps } = this;
    const { store } = controller;
    const verifying = tasksWithStatus(store, plan.id, "verifying").sort(
      (a, b) => b.priority - a.priority || b.rank - a.rank || a.since - b.since,
    );
    const idle = verifying.filter(({ id }) => !this.isBusy(id));
    let free = Math.min(plan.maxParallel, homeCap(store)) - (verifying.length - idle.length);
    for (const task of idle) {
      if (!awaitsChecks(store, task)) steps.start(taskStep(controller, task, deliver));
      else if (mayCheck && free-- > 0) steps.start(taskStep(controller, task, startChecks));
    }
  }

  /** Whether all that must come before an attempt is done. If not, it is started. */
  private prepare(plan: Plan): boolean {
    const { controller, steps, opened } = this;
    if (opened.get(plan.id) !== plan.wakes) {
      steps.start(openingStep(controller, plan, () => opened.set(plan.id, plan.wakes)));
      return false;
    }
    const base = basesOf(controller.store, plan.id).find(awaitsBaseline);
    const checking = this.open.some((launch) => launch.plan === plan.id && launch.purpose === "baseline");
    if (base && !checking) steps.start(baselineStep(controller, base));
    return !base;
  }

  private fillSlots(startable: readonly Plan[]): void {
    const { controller } = this;
    const { store } = controller;
    const used = slotsInUse(store);
    const demands = startable.map(({ id, maxParallel: limit }) => {
      const running = used.get(id) ?? 0;
      const ready: Task[] = running < limit ? readyQueue(store, id, limit) : [];
      return { limit, running, ready: ready.filter((task) => !this.isBusy(task.id)) };
    });
    const free = [...used.values()].reduce((left, count) => left - count, homeCap(store));
    for (const task of schedule(demands, free)) {
      this.steps.start(taskStep(controller, moveTask(store, task, { status: "working" }), dispatch));
    }
  }

  /** Marks a plan in which nothing more can move without a person, and says whether it did. */
  private settle(plan: Plan): boolean {
    const { store, environments } = this.controller;
    if (this.steps.any(plan.id) || this.open.some((launch) => launch.plan === plan.id)) return false;
    const isReady = plan.status === "active" && readyQueue(store, plan.id, 1).length > 0;
    let lacks: Plan["lacks"] = null;
    // It may be on its way, since a command writes before it rings. Its arrival wakes the plan again.
    if (!environments.of(plan.id)) lacks = "environment";
    else if (isReady) {
      // Other plans hold the slots, and will free them, unless they are held for writers that may still be there.
      const ownSlotsFree = (slotsInUse(store).get(plan.id) ?? 0) < plan.maxParallel;
      if (ownSlotsFree && (this.steps.any() || this.open.length > 0)) return false;
      lacks = "slots";
    } else if (!hasUnfinishedTask(store, plan.id) && retireCheckWorktrees(store, plan.id)) {
      this.release(plan);
      return false;
    }
    plans.update(store, plan.id, { moving: false, lacks });
    this.opened.delete(plan.id);
    return true;
  }
}
