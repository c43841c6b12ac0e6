import { isLimited, type Overrun, overrunOf, type Spent, withRaise } from "../core/budget.ts";
import type { Task } from "../core/task.ts";
import type { Budget } from "../core/usage.ts";
import { spentBy } from "../store/meters.ts";
import { plans } from "../store/plans.ts";
import type { Store } from "../store/store.ts";

/** The budgets that a task's turns count against. What is spent is summed only when asked for. */
export function budgetsOf(store: Store, task: Task): { of: "plan" | "task"; budget: Budget; spent(): Spent }[] {
  const { budget, raisedBudget } = plans.get(store, task.plan);
  return [
    { of: "plan", budget: withRaise(budget, raisedBudget), spent: () => spentBy(store, task.plan) },
    {
      of: "task",
      budget: withRaise(task.spec.settings.taskBudget, task.raisedBudget),
      spent: () => spentBy(store, task.plan, task.id),
    },
  ];
}

export function spentBudget(store: Store, task: Task): { of: "plan" | "task"; overrun: Overrun } | undefined {
  for (const { of, budget, spent } of budgetsOf(store, task)) {
    const overrun = isLimited(budget) ? overrunOf(budget, spent()) : undefined;
    if (overrun) return { of, overrun };
  }
  return undefined;
}
