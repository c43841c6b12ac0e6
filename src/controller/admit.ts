import { type Applicant, afterStart, DEFAULT_MODEL, type Refusal, refusalOf } from "../core/account.ts";
import { lackingConsents } from "../core/consent.ts";
import { blocked, unslotted, withWorkDone } from "../core/decide.ts";
import type { AgentSpec } from "../core/definition.ts";
import { explainWaitFor } from "../core/explain-provider.ts";
import { LOCAL } from "../core/machine.ts";
import type { Plan } from "../core/plan.ts";
import { isDueReplicas } from "../core/replica.ts";
import { retriesRanOut, retryDeadline } from "../core/retry.ts";
import { agentOf, hasBeenTried, type Task, type TaskChange } from "../core/task.ts";
import { accountOf, changeAccount } from "../store/accounts.ts";
import { openAttempt } from "../store/attempts.ts";
import { mailFor } from "../store/messages.ts";
import { bases } from "../store/plans.ts";
import { projects } from "../store/projects.ts";
import { openQuestionOf } from "../store/questions.ts";
import { moveTask } from "../store/transitions.ts";
import { spentBudget } from "./budgets.ts";
import { agentFactsOn, type Controller } from "./controller.ts";
import { stopPlan } from "./stop-plan.ts";

export function applicantOf(plan: Plan, task: Task): Applicant {
  const agent = agentOf(task);
  const { usageCeiling, extraUsage } = task.spec.settings;
  return {
    model: ("model" in agent && agent.model) || DEFAULT_MODEL,
    isNew: !hasBeenTried(task) && !task.next.pastCeiling,
    usageCeiling,
    extraUsage: extraUsage || plan.extraUsage,
  };
}

/**
 * Says whether a task that has a slot may spend money now, on a worker or on `reviewer`. If not, it is moved to where it
 * must wait.
 */
export function admit(controller: Controller, plan: Plan, seen: Task, machine: string, reviewer?: AgentSpec): boolean {
  const { store } = controller;
  const task = withWorkDone(seen);
  const change = openAttempt(store, task.id)
    ? undefined
    : (diskObstacle(controller, plan, task) ??
      ownObstacle(controller, task) ??
      accountObstacle(controller, plan, machine, { ...task, agent: reviewer ?? task.agent }));
  if (!change) return true;
  // Each start under a throttle moves the others' turn, which is no news.
  const isNews = change.wait?.kind === "account" && change.wait.refusal.why !== "throttle";
  moveTask(
    store,
    seen,
    { next: task.next, ...change },
    change.wait && isNews ? explainWaitFor(task, change.wait, store.now()) : undefined,
  );
  return false;
}

function diskObstacle({ store, machines, home }: Controller, plan: Plan, task: Task): TaskChange | undefined {
  // The mirror is here, wherever the task runs.
  const free = machines.local.freeSpace();
  if (free >= plan.disk.minFreeDisk) return undefined;
  stopPlan(store, plan.id, { kind: "disk", path: home.root, free });
  return unslotted(task);
}

function ownObstacle({ store }: Controller, task: Task): TaskChange | undefined {
  if (mailFor(store, task.id).length === 0) {
    const question = openQuestionOf(store, task.id);
    if (question)
      return { ...unslotted(task), ...blocked(task, { kind: "question", id: question.id, text: question.text }) };
    // Its mail has been cancelled, or has expired.
    const { lifted, ...next } = task.next;
    if (lifted) return { status: lifted.block ? "blocked" : "waiting", ...lifted, next };
    if (task.next.followUp) return { status: "verifying", next: { kind: "work" } };
  }
  const spent = spentBudget(store, task);
  if (spent?.of === "task") return { ...unslotted(task), ...blocked(task, { kind: "budget", overrun: spent.overrun }) };
  if (spent) {
    stopPlan(store, task.plan, { kind: "budget", overrun: spent.overrun });
    return unslotted(task);
  }
  return task.next.retry && store.now() >= retryDeadline(task) ? retriesRanOut(task) : undefined;
}

function accountObstacle(controller: Controller, plan: Plan, machine: string, task: Task): TaskChange | undefined {
  const { store } = controller;
  const agent = agentOf(task);
  // Each replica is admitted by itself, so that one closed account does not hold up the others.
  if (agent.kind === "command" || isDueReplicas(task)) return undefined;
  const profile = agentFactsOn(controller, machine, task);
  if (!profile) return unslotted(task);
  const { account } = profile;
  const loginAdvice = machine === LOCAL ? profile.loginAdvice : `${profile.loginAdvice} on ${machine}`;
  // Any command may have supplied the environment, and only some ask.
  const [lacking] = lackingConsents(agent, profile, projects.get(store, bases.get(store, task.base).project).consents);
  if (lacking) {
    stopPlan(store, plan.id, { kind: "unready", message: `${lacking.what}, which needs your consent` });
    return unslotted(task);
  }
  const refusal = refusalOf(accountOf(store, account), applicantOf(plan, task), store.now());
  if (refusal) return refused(task, account, refusal, loginAdvice);
  changeAccount(store, account, (before) => afterStart(before, store.now(), Math.random()));
  return undefined;
}

function refused(task: Task, account: string, refusal: Refusal, advice: string): TaskChange {
  const waitUntil = (until: number): TaskChange => ({
    status: "waiting",
    wait: { kind: "account", account, refusal, until },
  });
  if (refusal.why === "throttle")
    return waitUntil(task.next.retry ? Math.min(refusal.until, retryDeadline(task)) : refusal.until);
  if (refusal.why === "ceiling") return waitUntil(refusal.until);
  const { closure } = refusal;
  const needsPerson = closure.until === null || task.spec.settings.resume === "manual";
  return {
    ...unslotted(task),
    ...(needsPerson ? blocked(task, { kind: "account", account, closure, advice }) : waitUntil(closure.until ?? 0)),
  };
}
