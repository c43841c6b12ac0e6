import { refusalOf } from "../core/account.ts";
import type { Spent } from "../core/budget.ts";
import type { Launch } from "../core/launch.ts";
import { wordingOf } from "../core/message.ts";
import { isHalted, type Plan } from "../core/plan.ts";
import type { Task } from "../core/task.ts";
import { accountOf } from "../store/accounts.ts";
import { attempts } from "../store/attempts.ts";
import { combinations, deliveredOn } from "../store/combinations.ts";
import { launches } from "../store/launches.ts";
import { machines as machineRecords } from "../store/machines.ts";
import { spendWake } from "../store/mail-wakes.ts";
import { mailFor, messages, messagesInFlight, noticesFor } from "../store/messages.ts";
import { bases, plans } from "../store/plans.ts";
import { questionsOf } from "../store/questions.ts";
import type { Store } from "../store/store.ts";
import { hasUnfinishedTask, tasks } from "../store/tasks.ts";
import { worktreeOf, worktrees } from "../store/worktrees.ts";
import { applicantOf } from "./admit.ts";
import { spentBudget } from "./budgets.ts";
import type { Controller } from "./controller.ts";
import { taskOf } from "./launching.ts";

/** Tells a running host all that the store says it should know. Says whether it now only waits for a person. */
export function attend(controller: Controller, launch: Launch, sums: Map<string, Spent>): boolean {
  const { store, hosts } = controller;
  if (launch.purpose === "release" || launch.purpose === "reset" || isAskedFor(store, launch)) return false;
  const [plan, task] = [plans.get(store, launch.plan), taskOf(store, launch)];
  if (isHalted(plan) || (launch.task !== null && !task) || launch.halt === "stopped" || isOvertaken(store, launch)) {
    hosts.send(launch.id, { type: "stop" });
    if (!task && isLeftBehind(controller, launch)) hosts.letGo(launch.id);
    return false;
  }
  if (!task || launch.attempt === null || launch.progress.turn) return false;

  const halt = launch.halt ?? reasonToHalt(store, plan, task, launch, sums);
  if (halt) {
    if (!launch.halt) launches.update(store, launch.id, { halt });
    hosts.send(launch.id, { type: "interrupt" });
    return false;
  }
  if (launch.purpose === "review") return false;
  steer(controller, task, launch);
  const permits = launch.progress.askedPermit
    ? questionsOf(store, task.id).filter(({ permit }) => permit?.launch === launch.id)
    : [];
  for (const { permit, answer, suspends } of permits) {
    if (permit && answer && !suspends)
      hosts.send(launch.id, { type: "permit", request: permit.request, allowed: answer === "allow" });
  }
  return permits.some(({ state }) => state === "open");
}

/** A task that has started over has a new worktree, and so need not wait for a silent machine to stop what it had there. */
function isLeftBehind({ store, machines }: Controller, launch: Launch): boolean {
  if (machines.isHearing || machineRecords.find(store, launch.machine)?.state !== "silent") return false;
  const task = tasks.find(store, launch.task);
  return task !== undefined && worktreeOf(store, task)?.id !== launch.worktree;
}

/** A command's own work goes on in a plan that is stopped or cancelled. */
function isAskedFor(store: Store, { purpose, combination }: Launch): boolean {
  return purpose === "view" || (combination !== null && combinations.find(store, combination)?.key === null);
}

/** A worktree that its task will not take, or the checks of a combination that one of its tasks has left. */
function isOvertaken(store: Store, { plan, purpose, worktree, combination: id }: Launch): boolean {
  if (purpose === "prepare") return worktrees.get(store, worktree).owed !== null;
  if (id === null) return false;
  const combination = combinations.find(store, id);
  return (
    !combination ||
    hasUnfinishedTask(store, plan) ||
    deliveredOn(store, bases.get(store, combination.base)).length !== combination.tasks.length
  );
}

function reasonToHalt(
  store: Store,
  plan: Plan,
  task: Task,
  { account, attempt }: Launch,
  sums: Map<string, Spent>,
): Launch["halt"] {
  const interrupts = mailFor(store, task.id).filter(({ mode }) => mode === "interrupt");
  if (interrupts.length > 0 && spendWake(store, task, interrupts)) return "mail";
  if (spentBudget(store, task, sums)) return "budget";
  if (!account) return null;
  const applicant = applicantOf(plan, { ...task, agent: attempts.get(store, attempt).agent });
  const refusal = refusalOf(accountOf(store, account), applicant, store.now());
  return refusal?.why === "closed" && refusal.closure.why === "extra-usage" ? "extra-usage" : null;
}

function steer({ store, hosts }: Controller, task: Task, launch: Launch): void {
  // Only a model agent has an account, and a turn that can be entered.
  if (!launch.account) return;
  const due = [...mailFor(store, task.id), ...noticesFor(store, task.id)].filter(
    ({ mode, launch: tried }) => (mode === "steer" || mode === "notice") && tried !== launch.id,
  );
  if (due.length > 0 && spendWake(store, task, due))
    for (const { id } of due)
      messages.update(store, id, { state: "sending", launch: launch.id, via: "steer", written: false });
  for (const message of messagesInFlight(store, launch).filter(({ via, written }) => via === "steer" && !written)) {
    hosts.send(launch.id, {
      type: "steer",
      message: message.id,
      text: wordingOf(message),
      expiresAt: message.expiresAt,
    });
  }
}
