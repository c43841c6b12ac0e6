import { leavesWork } from "../core/attempt.ts";
import { blocked } from "../core/decide.ts";
import type { Launch, Worktree } from "../core/launch.ts";
import type { Message } from "../core/message.ts";
import type { Base, Plan } from "../core/plan.ts";
import { isLive, type Task } from "../core/task.ts";
import { attempts, openAttempt, withdrawAttempt } from "../store/attempts.ts";
import { lastEventId } from "../store/events.ts";
import { plans } from "../store/plans.ts";
import type { Store } from "../store/store.ts";
import { moveTask } from "../store/tasks.ts";
import { worktrees } from "../store/worktrees.ts";
import { concludeBaseline, startBaseline, stopPlan } from "./baseline.ts";
import { concludeAttempt } from "./collect.ts";
import type { Controller } from "./controller.ts";
import { endLaunch, taskOf, unchanged } from "./launching.ts";
import { concludeReadBack, settleDoubts, startReadBack } from "./mail.ts";
import { notify } from "./notify.ts";
import { openPlan } from "./open-plan.ts";
import { concludeRelease, keepWorktree, startRelease } from "./release.ts";
import type { Step } from "./steps.ts";
import { concludeChecks } from "./verify.ts";

const CONCLUSIONS = {
  attempt: concludeAttempt,
  "read-back": concludeReadBack,
  verify: concludeChecks,
  baseline: concludeBaseline,
  release: concludeRelease,
};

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
    fail: (message) => block(store, unchanged(store, task), message),
  };
}

export function openingStep(controller: Controller, plan: Plan, opened: () => void): Step {
  return planStep(controller, plan.id, () => openPlan(controller, plan).then(opened));
}

export function baselineStep(controller: Controller, base: Base): Step {
  return planStep(controller, base.plan, () => startBaseline(controller, base));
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
    run: () => CONCLUSIONS[launch.purpose](controller, launch),
    fail: (message) => {
      endLaunch(store, launch);
      if (launch.purpose === "release") keepWorktree(store, worktrees.get(store, launch.worktree), message);
      else if (launch.purpose === "read-back") settleDoubts(store, launch, null);
      else if (launch.purpose === "baseline") stopPlan(store, launch.plan, { kind: "unready", message });
      else block(store, taskOf(store, launch), message);
    },
  };
}

function planStep({ store }: Controller, plan: string, run: () => Promise<void>): Step {
  return { plan, subject: plan, run, fail: (message) => stopPlan(store, plan, { kind: "unready", message }) };
}

function block(store: Store, task: Task | undefined, message: string): void {
  if (!task || !isLive(task.status)) return;
  // Only an attempt whose turn has ended may stay open, since a retry then commits its work with no new worker.
  const attempt = openAttempt(store, task.id);
  if (attempt && !attempt.turn) withdrawAttempt(store, attempt);
  if (attempt?.turn && !leavesWork(attempt.turn)) attempts.update(store, attempt.id, { endedAt: store.now() });
  moveTask(store, task, blocked(task, { kind: "error", message }));
}
