import { blocked, unslotted } from "../core/decide.ts";
import type { Launch } from "../core/launch.ts";
import { isHalted, type Plan } from "../core/plan.ts";
import { shortIdOf, type Task, type TaskChange } from "../core/task.ts";
import { homeCap } from "../store/cap.ts";
import { eventsToNotify } from "../store/events.ts";
import { mailOfPlan, messagesInDoubt, resumeForMail } from "../store/messages.ts";
import { basesOf, plans } from "../store/plans.ts";
import { openQuestionOf } from "../store/questions.ts";
import { moveTask, tasks, tasksAwaitingRetry, tasksDue, tasksWithStatus } from "../store/tasks.ts";
import { idleWorktreesOwed } from "../store/worktrees.ts";
import { admit } from "./admit.ts";
import { awaitsBaseline, stopPlan } from "./baseline.ts";
import type { Controller } from "./controller.ts";
import { deliver } from "./deliver.ts";
import { dispatch } from "./dispatch.ts";
import { baselineStep, notifyStep, openingStep, readBackStep, releaseStep, subjectOf, taskStep } from "./plan-steps.ts";
import type { Steps } from "./steps.ts";
import { awaitsChecks, startChecks } from "./verify.ts";

/** One plan's part in one turn of the loop. */
export class PlanTurn {
  /** Whether it may begin attempts. */
  mayStart = false;
  /** This turn has changed the store in a way that only another turn can act on. */
  isUnsettled = false;

  constructor(
    private readonly controller: Controller,
    private readonly steps: Steps,
    public plan: Plan,
    private readonly open: readonly Launch[],
    private readonly opened: Map<string, number>,
  ) {}

  isBusy(subject: string): boolean {
    return this.steps.has(subject) || this.open.some(({ task }) => task === subject);
  }

  /** Takes further what the plan has begun. Of the steps that want one task, the first here gets it. */
  advance(): void {
    const { controller, steps } = this;
    const { store } = controller;
    const { id, until, status } = this.plan;
    if (status === "active" && until !== null && store.now() >= until) {
      stopPlan(store, id, { kind: "until", at: until });
      this.plan = plans.get(store, id);
    }
    const { plan } = this;
    const canLaunch = controller.environments.of(id) !== undefined;
    if (canLaunch && plan.notify && eventsToNotify(store, id, plan.notified).length > 0)
      steps.start(notifyStep(controller, plan));
    if (canLaunch && !isHalted(plan)) this.readBack();
    if (canLaunch) this.release();
    this.takeMail();
    this.verify(canLaunch && !isHalted(plan));
    this.endWaits(plan.status === "active" && canLaunch);

    const isActive = plan.status === "active" && canLaunch;
    this.mayStart = isActive && this.prepare();
    for (const task of tasksWithStatus(store, id, "working").filter((task) => !this.isBusy(task.id))) {
      if (this.mayStart) this.start(task);
      else if (!isActive) moveTask(store, task, unslotted(task));
    }
  }

  /** For a task that has been given a slot. */
  start(task: Task): void {
    const { controller } = this;
    if (admit(controller, this.plan, task)) this.steps.start(taskStep(controller, task, dispatch));
    else this.isUnsettled = true;
  }

  private readBack(): void {
    for (const message of messagesInDoubt(this.controller.store, this.plan.id)) {
      if (!this.isBusy(message.task)) this.steps.start(readBackStep(this.controller, message));
    }
  }

  private release(): void {
    const { id, maxParallel } = this.plan;
    const running = this.open.filter(({ plan, purpose }) => plan === id && purpose === "release").length;
    for (const worktree of running < maxParallel
      ? idleWorktreesOwed(this.controller.store, id, maxParallel - running)
      : []) {
      if (!this.isBusy(subjectOf(worktree))) this.steps.start(releaseStep(this.controller, worktree));
    }
  }

  private takeMail(): void {
    const { store } = this.controller;
    for (const { task: id, via } of mailOfPlan(store, this.plan.id)) {
      const task = tasks.get(store, id);
      // Mail that an attempt has failed to get across would otherwise renew the task's repairs for ever.
      if (!this.isBusy(id) && !(task.block && via === "packet")) resumeForMail(store, task, { isNew: false });
    }
  }

  private verify(mayCheck: boolean): void {
    const { controller, steps, plan } = this;
    const { store } = controller;
    const verifying = tasksWithStatus(store, plan.id, "verifying").sort(
      (a, b) => b.priority - a.priority || b.rank - a.rank || a.since - b.since,
    );
    const idle = verifying.filter(({ id }) => !this.isBusy(id));
    let free = Math.min(plan.maxParallel, homeCap(store)) - (verifying.length - idle.length);
    for (const task of idle) {
      const question = openQuestionOf(store, task.id);
      if (question) moveTask(store, task, blocked(task, { kind: "question", id: question.id, text: question.text }));
      else if (!awaitsChecks(store, task)) steps.start(taskStep(controller, task, deliver));
      else if (mayCheck && free-- > 0) steps.start(taskStep(controller, task, startChecks));
    }
  }

  private endWaits(isActive: boolean): void {
    const { store } = this.controller;
    if (!isActive) for (const task of tasksAwaitingRetry(store, this.plan.id)) moveTask(store, task, unslotted(task));
    for (const task of tasksDue(store, this.plan.id)) moveTask(store, task, this.afterWait(task));
  }

  private afterWait({ wait, next }: Task): TaskChange {
    if (wait?.kind === "time")
      return { status: "ready", next: { ...next, woken: "The time that you asked for has passed." } };
    if (wait?.kind !== "task") return { status: next.retry ? "working" : "ready" };
    const { head } = tasks.get(this.controller.store, wait.task);
    return {
      status: "ready",
      next: {
        ...next,
        woken: `${shortIdOf(wait.task)} is delivered, as the commit ${head}. Your branch has not moved.`,
      },
    };
  }

  /** Whether all that must come before an attempt is done. If not, it is started. */
  private prepare(): boolean {
    const { controller, steps, opened, plan } = this;
    if (opened.get(plan.id) !== plan.wakes) {
      steps.start(openingStep(controller, plan, () => opened.set(plan.id, plan.wakes)));
      return false;
    }
    const base = basesOf(controller.store, plan.id).find(awaitsBaseline);
    const checking = this.open.some((launch) => launch.plan === plan.id && launch.purpose === "baseline");
    if (base && !checking) steps.start(baselineStep(controller, base));
    return !base;
  }
}
