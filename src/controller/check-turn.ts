import { blocked, displaced } from "../core/decide.ts";
import type { Launch } from "../core/launch.ts";
import { LOCAL } from "../core/machine.ts";
import type { Base, Plan } from "../core/plan.ts";
import { PASSED } from "../core/replica.ts";
import { byUrgency } from "../core/slots.ts";
import type { Task } from "../core/task.ts";
import { isPaused } from "../core/watch.ts";
import { homeCap } from "../store/cap.ts";
import { currentCombination, deliveredOn, openCombinations } from "../store/combinations.ts";
import { deliveryOf, wholeCommit, wholeDeliveryOf } from "../store/deliveries.ts";
import { hasUnmetNeed } from "../store/edges.ts";
import { bases, basesOf } from "../store/plans.ts";
import { openQuestionOf } from "../store/questions.ts";
import type { Store } from "../store/store.ts";
import { hasUnfinishedTask, tasksWithStatus } from "../store/tasks.ts";
import { moveTask } from "../store/transitions.ts";
import type { Controller } from "./controller.ts";
import { jobsFor } from "./land/combined-checks.ts";
import type { Placing } from "./machines/placing.ts";
import { combinedChecksStep, combiningStep, placedStep, publishingStep, taskStep } from "./plan-steps.ts";
import type { ResourceTurn } from "./resources/turn.ts";
import { refoot } from "./stack/footing.ts";
import type { Steps } from "./steps.ts";
import { stageOf, startChecks } from "./verify/checks.ts";
import { deliver } from "./verify/deliver.ts";
import { judge } from "./verify/judge.ts";
import { jobsOf } from "./verify/results.ts";

/** The part of a plan's turn that verifies tasks and combines them. Both draw on its slots for checks. */
export class CheckTurn {
  private readonly store: Store;
  private readonly verifying: Task[];
  private free: number;

  constructor(
    private readonly controller: Controller,
    private readonly steps: Steps,
    private readonly plan: Plan,
    private readonly open: readonly Launch[],
    private readonly placing: Placing,
    private readonly resources: ResourceTurn,
  ) {
    this.store = controller.store;
    this.verifying = tasksWithStatus(this.store, plan.id, "verifying").sort(byUrgency);
    const running = open.filter((launch) => launch.plan === plan.id && launch.commit !== null).length;
    const starting = this.verifying.filter(({ id }) => steps.has(id) && !open.some(({ task }) => task === id)).length;
    this.free =
      Math.min(plan.maxChecks, homeCap(this.store)) - running - starting - steps.count(plan.id, "combination ");
  }

  /** Takes each task to its next stage, and gives those that lack only a review, best first. */
  verify(mayCheck: boolean, isTaken: (id: string) => boolean): Task[] {
    const { controller, steps, store } = this;
    const reviewsDue: Task[] = [];
    for (const task of this.verifying.filter(({ id }) => !isTaken(id))) {
      const question = openQuestionOf(store, task.id);
      const stage = question || hasUnmetNeed(store, task.id) ? undefined : stageOf(store, task);
      if (question) moveTask(store, task, blocked(task, { kind: "question", id: question.id, text: question.text }));
      else if (!stage) moveTask(store, task, displaced(task));
      else if (stage === "delivery" && task.replicaOf) moveTask(store, task, PASSED, "it has passed");
      else if (stage === "delivery") this.deliver(task, mayCheck);
      else if (stage === "review") reviewsDue.push(task);
      else if (stage === "checks" && jobsOf(task).length === 0)
        steps.start(taskStep(controller, task, () => judge(controller, task, [])));
      else if (mayCheck && stage === "restack") steps.start(taskStep(controller, task, refoot));
      else if (mayCheck && !this.resources.holdsBack(task.id) && this.free > 0) this.check(task);
    }
    return reviewsDue.filter(({ held }) => !held);
  }

  private check(task: Task): void {
    const reserved = this.placing.reserveOrBlock({ task, agent: null });
    if (!reserved) return;
    this.free--;
    this.steps.start(placedStep(this.controller, task, reserved, startChecks));
  }

  /** Publishing needs the plan's tokens and an open mirror, as a check does. */
  private deliver(task: Task, mayPublish: boolean): void {
    const { controller, store } = this;
    const isPublished = this.plan.flags.pr && bases.get(store, task.base).forge?.pullRequests === "each";
    if (isPublished && (!mayPublish || isPaused(deliveryOf(store, task)?.pause, store.now()))) return;
    this.steps.start(taskStep(controller, task, deliver));
  }

  private publishWhole(base: Base): void {
    const { controller, store } = this;
    const commit = base.forge?.pullRequests === "single" ? wholeCommit(store, base) : undefined;
    const { published, pause } = (commit && wholeDeliveryOf(store, base.id)) || {};
    if (commit && published !== commit && !isPaused(pause, store.now()))
      this.steps.start(publishingStep(controller, base, commit));
  }

  /**
   * Takes the checks of landings further. With `whole`, it also puts the delivered tasks together once
   * no other is to come.
   */
  combine({ whole }: { whole: boolean }): void {
    const { controller, steps, store, plan } = this;
    const due = openCombinations(store, plan.id).filter(({ key }) => key === null);
    for (const base of whole && !hasUnfinishedTask(store, plan.id) ? basesOf(store, plan.id) : []) {
      const delivered = deliveredOn(store, base);
      const current = currentCombination(store, base, delivered);
      if (!current && delivered.length > 0) steps.start(combiningStep(controller, base));
      else if (current && !current.outcome) due.push(current);
      else this.publishWhole(base);
    }
    for (const combination of due) {
      const { id } = combination;
      const isIdle = !this.open.some((launch) => launch.combination === id) && !steps.has(`combination ${id}`);
      if (!isIdle || this.resources.holdsBack(`combination ${id}`) || this.free <= 0) continue;
      const [first] = jobsFor(store, combination);
      const found = first
        ? this.placing.reserve({ task: first.task, agent: null })
        : { machine: LOCAL, kind: "check" as const };
      if (!found) continue;
      this.free--;
      steps.start(combinedChecksStep(controller, combination, found));
    }
  }
}
