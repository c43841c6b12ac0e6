import { isWorkers, leavesWork } from "../core/attempt.ts";
import type { Combination } from "../core/combination.ts";
import { blocked } from "../core/decide.ts";
import type { Launch, Worktree } from "../core/launch.ts";
import type { Message } from "../core/message.ts";
import type { Base, Plan } from "../core/plan.ts";
import { isReplicating } from "../core/replica.ts";
import { isSeat } from "../core/seat.ts";
import { isLive, type Task } from "../core/task.ts";
import { afterRemedy } from "../core/trouble.ts";
import type { Watch } from "../core/watch.ts";
import { attempts, openAttempt, withdrawAttempt } from "../store/attempts.ts";
import { dueTips, tips } from "../store/collisions.ts";
import { combinations } from "../store/combinations.ts";
import { changeDelivery, wholeDeliveryOf } from "../store/deliveries.ts";
import { lastEventId } from "../store/events.ts";
import { plans } from "../store/plans.ts";
import { openRequests, refuseRequest } from "../store/requests.ts";
import type { Store } from "../store/store.ts";
import { moveTask } from "../store/transitions.ts";
import { worktrees } from "../store/worktrees.ts";
import { largeBases, startPreparing } from "./ahead.ts";
import { concludeAttempt } from "./collect.ts";
import type { Controller } from "./controller.ts";
import { publishWhole } from "./forge/publish-whole.ts";
import { stopWatching, watchForge } from "./forge/watch.ts";
import { keepHouse } from "./housekeeping.ts";
import { endCombination, failCombination, startCombination } from "./land/combine.ts";
import { checkCombination, concludeCombinedChecks } from "./land/combined-checks.ts";
import { concludeView, endView } from "./land/view.ts";
import { endLaunch, taskOf, unchanged } from "./launching.ts";
import type { Reservation } from "./machines/placer.ts";
import { concludeReadBack, settleDoubts, startReadBack } from "./mail.ts";
import { notify } from "./notify.ts";
import { openPlan } from "./open-plan.ts";
import { concludeRelease, keepWorktree, startRelease } from "./release.ts";
import { concludePick } from "./replicas/pick.ts";
import { concludeReset } from "./resources/reset.ts";
import { concludeSeatTurn } from "./seat/turn.ts";
import { predictCollisions } from "./stack/collisions.ts";
import type { Step } from "./steps.ts";
import { stopPlan } from "./stop-plan.ts";
import { concludeBaseline, startBaseline } from "./verify/baseline.ts";
import { concludeChecks } from "./verify/checks.ts";
import { concludeReview } from "./verify/review.ts";

const CONCLUSIONS = {
  attempt: concludeAttempt,
  "read-back": concludeReadBack,
  verify: concludeChecks,
  review: concludeAnyReview,
  baseline: concludeBaseline,
  combine: concludeCombinedChecks,
  view: concludeView,
  // However it ended, the attempt finds out what is there and does the rest.
  prepare: ({ store }: Controller, launch: Launch): void => store.write(() => endLaunch(store, launch)),
  release: concludeRelease,
  reset: concludeReset,
};

function concludeAnyReview(controller: Controller, launch: Launch): void {
  const task = taskOf(controller.store, launch);
  (task && isReplicating(task) ? concludePick : concludeReview)(controller, launch);
}

export function subjectOf(worktree: Pick<Worktree, "id" | "task">): string {
  return worktree.task ?? `worktree ${worktree.id}`;
}

export function taskStep(
  controller: Controller,
  task: Task,
  effect: (controller: Controller, task: Task) => Promise<void>,
): Step {
  const { store } = controller;
  return {
    plan: task.plan,
    subject: task.id,
    run: () => effect(controller, task),
    fail: (message, remedy) => block(store, unchanged(store, task), message, remedy),
  };
}

/** For an effect that starts a host on the machine that was found for it. */
export function placedStep(
  controller: Controller,
  task: Task,
  reserved: Reservation,
  effect: (controller: Controller, task: Task, machine: string) => Promise<void>,
): Step {
  return { ...taskStep(controller, task, () => effect(controller, task, reserved.machine)), reserved };
}

/** `done` is given the plan's large bases, or nothing if it could not be opened. */
export function openingStep(controller: Controller, plan: Plan, done: (large?: Set<number>) => void): Step {
  const { store } = controller;
  const step = planStep(controller, plan.id, async () => {
    await openPlan(controller, plan);
    done(await largeBases(controller, plan.id));
  });
  const fail = (message: string, remedy?: string): void => {
    step.fail(message, remedy);
    for (const request of openRequests(store, plan.id))
      refuseRequest(store, request, message, afterRemedy({ remedy }, request.key));
    done();
  };
  return { ...step, fail };
}

export function preparingStep(controller: Controller, task: Task, giveUp: () => void): Step {
  return { plan: task.plan, subject: `ahead ${task.plan}`, run: () => startPreparing(controller, task), fail: giveUp };
}

export function combiningStep(controller: Controller, { id, plan }: Base): Step {
  const fail = (message: string): void => failCombination(controller.store, id, message);
  return { plan, subject: `base ${id}`, run: () => startCombination(controller, id), fail };
}

export function combinedChecksStep(
  controller: Controller,
  combination: Combination,
  found: Reservation | { refusal: string },
): Step {
  const { id, plan } = combination;
  const fail = (message: string): void => endCombination(controller.store, combination, { kind: "error", message });
  const subject = `combination ${id}`;
  if ("machine" in found)
    return {
      plan,
      subject,
      reserved: found,
      run: () => checkCombination(controller, combination, found.machine),
      fail,
    };
  return {
    plan,
    subject,
    run: () => controller.store.write(() => fail(`no machine can take the checks: ${found.refusal}`)),
    fail,
  };
}

export function collisionsStep(controller: Controller, plan: string): Step {
  const { store } = controller;
  // It only gives warnings, and the combination will show what it missed.
  const fail = (): void => {
    for (const { id } of dueTips(store, plan)) tips.update(store, id, { due: null });
  };
  return { plan, subject: `collisions ${plan}`, run: () => predictCollisions(controller, plan), fail };
}

export function watchStep(controller: Controller, watch: Watch): Step {
  const { id, plan } = watch;
  const fail = (message: string): void => stopWatching(controller.store, watch, message);
  return { plan, subject: `watch ${id}`, run: () => watchForge(controller, id), fail };
}

export function publishingStep(controller: Controller, { id, plan }: Base, commit: string): Step {
  const { store } = controller;
  const fail = (message: string): void => {
    const delivery = wholeDeliveryOf(store, id);
    if (delivery) changeDelivery(store, delivery.id, { pause: { message, since: store.now(), until: null } });
    else stopPlan(store, plan, { kind: "unready", message });
  };
  return { plan, subject: `base ${id}`, run: () => publishWhole(controller, id, commit), fail };
}

export function housekeepingStep(controller: Controller): Step {
  return { plan: "", subject: "the home", run: () => keepHouse(controller), fail: () => {} };
}

export function baselineStep(controller: Controller, base: Base, reserved: Reservation): Step {
  return { ...planStep(controller, base.plan, () => startBaseline(controller, base, reserved.machine)), reserved };
}

export function releaseStep(controller: Controller, worktree: Worktree): Step {
  return {
    plan: worktree.plan,
    subject: subjectOf(worktree),
    run: () => startRelease(controller, worktree),
    fail: (message) => keepWorktree(controller.store, worktree, message),
  };
}

export function readBackStep(controller: Controller, message: Message): Step {
  const { plan, task } = message;
  return {
    plan,
    subject: task,
    run: () => startReadBack(controller, message),
    fail: () => settleDoubts(controller.store, message, null),
  };
}

export function notifyStep(controller: Controller, plan: Plan): Step {
  const { store } = controller;
  const fail = (): void => plans.update(store, plan.id, { notified: lastEventId(store, plan.id) });
  return { plan: plan.id, subject: `notify ${plan.id}`, run: () => notify(controller, plan), fail };
}

export function conclusionStep(controller: Controller, launch: Launch): Step {
  const { store } = controller;
  return {
    plan: launch.plan,
    subject: subjectOf({ id: launch.worktree, task: launch.task }),
    run: () =>
      (launch.purpose === "attempt" && isSeat(launch.plan) ? concludeSeatTurn : CONCLUSIONS[launch.purpose])(
        controller,
        launch,
      ),
    fail: (message, remedy) => {
      endLaunch(store, launch);
      if (launch.purpose === "release") keepWorktree(store, worktrees.get(store, launch.worktree), message);
      else if (launch.purpose === "read-back") settleDoubts(store, launch, null);
      else if (launch.purpose === "baseline") stopPlan(store, launch.plan, { kind: "unready", message });
      else if (launch.purpose === "view") endView(store, launch, message);
      else if (launch.purpose === "combine")
        combinations.update(store, launch.combination, { outcome: { kind: "error", message } });
      else block(store, taskOf(store, launch), message, remedy);
    },
  };
}

function planStep({ store }: Controller, plan: string, run: () => Promise<void>): Step {
  return {
    plan,
    subject: plan,
    run,
    fail: (message, remedy) => stopPlan(store, plan, { kind: "unready", message, remedy }),
  };
}

function block(store: Store, task: Task | undefined, message: string, remedy?: string): void {
  if (!task || !isLive(task.status)) return;
  // Only an attempt whose turn has ended may stay open, since a retry then commits its work with no new worker.
  const attempt = openAttempt(store, task.id);
  if (attempt && !attempt.turn) withdrawAttempt(store, attempt);
  if (attempt?.turn && !(isWorkers(attempt) && leavesWork(attempt.turn)))
    attempts.update(store, attempt.id, { endedAt: store.now() });
  moveTask(store, task, blocked(task, { kind: "error", message, remedy }));
}
