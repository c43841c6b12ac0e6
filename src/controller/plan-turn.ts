import { unslotted } from "../core/decide.ts";
import type { Launch } from "../core/launch.ts";
import { LOCAL } from "../core/machine.ts";
import { awaitsBaseline, isHalted, type Plan } from "../core/plan.ts";
import { isReplicating } from "../core/replica.ts";
import type { Request } from "../core/request.ts";
import { isSeat } from "../core/seat.ts";
import { isLive, shortIdOf, type Task, type TaskChange } from "../core/task.ts";
import { awaitsAhead } from "../store/ahead.ts";
import { dueTips } from "../store/collisions.ts";
import { eventsToNotify } from "../store/events.ts";
import { resumeForMail } from "../store/mail-wakes.ts";
import { mailOfPlan, messagesInDoubt } from "../store/messages.ts";
import { basesOf, plans } from "../store/plans.ts";
import { openRequests } from "../store/requests.ts";
import { baselineSample, tasks, tasksAwaitingRetry, tasksDue, tasksWithStatus } from "../store/tasks.ts";
import { moveTask } from "../store/transitions.ts";
import { awaitsUpdate, idleWorktreesOwed, worktrees } from "../store/worktrees.ts";
import { admit } from "./admit.ts";
import { dropUnsuited, nextToPrepare } from "./ahead.ts";
import { CheckTurn } from "./check-turn.ts";
import type { Controller } from "./controller.ts";
import { dispatch } from "./dispatch.ts";
import { requestStep } from "./land/requests.ts";
import { demandOf, type Placing } from "./machines/placing.ts";
import {
  baselineStep,
  collisionsStep,
  notifyStep,
  openingStep,
  placedStep,
  preparingStep,
  readBackStep,
  releaseStep,
  subjectOf,
} from "./plan-steps.ts";
import { followReplicas } from "./replicas/choose.ts";
import { startPick } from "./replicas/pick.ts";
import { reserveForAttempt } from "./resources/take.ts";
import type { ResourceTurn } from "./resources/turn.ts";
import { noticeFailedWakes } from "./seat/notice.ts";
import { startSeatTurn } from "./seat/turn.ts";
import type { Steps } from "./steps.ts";
import { stopPlan } from "./stop-plan.ts";
import { startReview } from "./verify/review.ts";

/** The wake that a plan's repositories were last read for, and whether that went well. */
export interface Opening {
  wakes: number;
  isOpen: boolean;
  /** The bases with many files. Undefined when no worktree is to be made ahead. */
  large?: ReadonlySet<number>;
}

/** One plan's part in one turn of the loop. */
export class PlanTurn {
  /** Whether it may begin attempts. */
  mayStart = false;
  /** This turn has changed the store in a way that only another turn can act on. */
  isUnsettled = false;
  /** The tasks that lack only a review, best first. */
  reviewsDue: Task[] = [];
  private readonly requests: Request[];

  constructor(
    private readonly controller: Controller,
    private readonly steps: Steps,
    public plan: Plan,
    private readonly open: readonly Launch[],
    private readonly opened: Map<string, Opening>,
    readonly placing: Placing,
    private readonly resources: ResourceTurn,
  ) {
    this.requests = openRequests(controller.store, plan.id);
  }

  /** Whether nothing may be started for the task, which is busy or is being archived. */
  isTaken(id: string): boolean {
    return this.isBusy(id) || this.requests.some(({ wish }) => wish.kind === "archive" && wish.tasks.includes(id));
  }

  private isBusy(subject: string): boolean {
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
    const isOpen = canLaunch && this.openRepositories();
    const isActive = plan.status === "active" && canLaunch;
    if (dropUnsuited(controller, id)) this.isUnsettled = true;
    if (canLaunch) this.release();
    this.takeMail();
    this.endWaits(isActive);
    if (isActive && isOpen) this.placing.unblock(id);
    const checks = new CheckTurn(controller, steps, plan, this.open, this.placing, this.resources);
    this.reviewsDue = checks.verify(isOpen && !isHalted(plan), (task) => this.isTaken(task));
    if (followReplicas(store, id)) this.isUnsettled = true;
    if (isOpen && dueTips(store, id).length > 0) steps.start(collisionsStep(controller, id));

    this.mayStart = isActive && isOpen && this.checkBases();
    for (const task of tasksWithStatus(store, id, "working").filter((task) => !this.isBusy(task.id))) {
      if (this.mayStart && !awaitsUpdate(store, task) && !awaitsAhead(store, task)) this.start(task);
      else if (!isActive) moveTask(store, task, unslotted(task));
    }
    if (!isOpen) return;
    // A landing through pull requests builds no combination of its own, and goes by the plan's.
    const isBeside = ({ wish }: Request): boolean =>
      wish.kind === "open" || (wish.kind === "land" && plan.flags.pr === true);
    checks.combine({ whole: !isHalted(plan) && this.requests.every(isBeside) });
    this.takeRequests();
  }

  /** For a task that has been given a slot. */
  start(task: Task): void {
    const { controller, placing } = this;
    const demand = demandOf(task);
    const isDue = (task.status === "working" || !demand.isOwn) && reserveForAttempt(controller.store, task);
    const reserved = isDue ? placing.reserveOrBlock(demand) : undefined;
    const reviewer = demand.isOwn ? undefined : (demand.agent ?? undefined);
    if (!reserved || !admit(controller, this.plan, task, reserved.machine, reviewer)) {
      const now = tasks.get(controller.store, task.id);
      if (!reserved && now.status === "working") moveTask(controller.store, now, unslotted(now));
      this.isUnsettled = true;
    } else if (isSeat(task.plan)) this.steps.start(placedStep(controller, task, reserved, startSeatTurn));
    else if (demand.isOwn)
      this.steps.start(placedStep(controller, placing.moveTo(task, reserved.machine), reserved, dispatch));
    else if (isReplicating(task)) this.steps.start(placedStep(controller, task, reserved, startPick));
    else this.steps.start({ ...placedStep(controller, task, reserved, startReview), hasSlot: true });
  }

  /** Makes the worktrees of the tasks that come next, one at a time, while others run. Call it once the slots are filled. */
  prepareAhead(): void {
    const { controller, plan } = this;
    const opening = this.opened.get(plan.id);
    const own = this.open.filter((launch) => launch.plan === plan.id).map(({ purpose }) => purpose);
    if (!this.mayStart || !opening?.large || isSeat(plan.id) || !own.includes("attempt") || own.includes("prepare"))
      return;
    const task = nextToPrepare(controller, plan, opening.large);
    if (task) this.steps.start(preparingStep(controller, task, () => (opening.large = undefined)));
  }

  /** Landings take turns, since each moves the base that the next is built on. No other request waits for them. Those on a forge are the watch's. */
  private takeRequests(): void {
    const landing = this.plan.flags.pr ? undefined : this.requests.find(({ wish }) => wish.kind === "land");
    for (const request of this.requests.filter((each) => each.wish.kind !== "land" || each === landing)) {
      const step = requestStep(this.controller, request, (task) => this.isMoving(task));
      if (step) this.steps.start(step);
    }
  }

  private isMoving({ id, status, held }: Task): boolean {
    const isDue = isLive(status) || status === "ready";
    return isDue && (this.isBusy(id) || this.isUnsettled || (this.mayStart && !held));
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
      if (this.isBusy(subjectOf(worktree))) continue;
      if (this.placing.reaches(worktree)) this.steps.start(releaseStep(this.controller, worktree));
      else if (worktrees.get(this.controller.store, worktree.id).warning !== null) this.isUnsettled = true;
    }
  }

  private takeMail(): void {
    const { store } = this.controller;
    const mail = mailOfPlan(store, this.plan.id);
    noticeFailedWakes(this.controller, this.plan, mail);
    for (const { task: id, via } of mail) {
      const task = tasks.get(store, id);
      // Mail that an attempt has failed to get across would otherwise renew the task's repairs for ever.
      if (!this.isTaken(id) && !(task.block && via === "packet")) resumeForMail(store, task, { isNew: false });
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

  /** Whether the mirrors and what is known of the user's repositories are up to date. If not, that is started. */
  private openRepositories(): boolean {
    const { controller, steps, opened, plan } = this;
    const { id, status, wakes } = plan;
    const last = opened.get(id);
    if (last?.wakes === wakes) return last.isOpen;
    if (this.requests.length > 0 || status === "active" || status === "stopped" || status === "completed")
      steps.start(
        openingStep(controller, plan, (large) => opened.set(id, { wakes, isOpen: large !== undefined, large })),
      );
    return false;
  }

  /** Whether every base has passed its own checks. If not, they are started. */
  private checkBases(): boolean {
    const { controller, steps, plan } = this;
    const base = basesOf(controller.store, plan.id).find(awaitsBaseline);
    const checking = this.open.some((launch) => launch.plan === plan.id && launch.purpose === "baseline");
    if (!base || checking || this.resources.holdsBack(`baseline ${base.id}`) || steps.has(plan.id)) return !base;
    const task = baselineSample(controller.store, plan.id, base.id);
    const found = task ? this.placing.reserve({ task, agent: null }) : { machine: LOCAL, kind: "check" as const };
    // Its tasks have no machine either, and each says so.
    if (found && "refusal" in found) return true;
    if (found) steps.start(baselineStep(controller, base, found));
    return !base;
  }
}
