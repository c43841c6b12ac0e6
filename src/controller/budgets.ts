import { isLimited, type Overrun, overrunOf, type Spent, withRaise } from "../core/budget.ts";
import type { Task } from "../core/task.ts";
import type { Budget } from "../core/usage.ts";
import type { TurnRequest } from "../host/protocol.ts";
import { spentBy } from "../store/meters.ts";
import { plans } from "../store/plans.ts";
import { ownerOf } from "../store/replicas.ts";
import type { Store } from "../store/store.ts";
import { countAtWork } from "../store/tasks.ts";

/** The budgets that a task's turns count against. What is spent is summed only when asked for. */
function budgetsOf(store: Store, task: Task): { of: "plan" | "task"; budget: Budget; spent(): Spent }[] {
  const { budget, raisedBudget } = plans.get(store, task.plan);
  const owner = ownerOf(store, task);
  return [
    { of: "plan", budget: withRaise(budget, raisedBudget), spent: () => spentBy(store, task.plan) },
    {
      of: "task",
      budget: withRaise(owner.spec.settings.taskBudget, owner.raisedBudget),
      spent: () => spentBy(store, task.plan, owner.id),
    },
  ];
}

/** `sums` keeps what each plan has spent, for a caller that asks about many tasks at one moment. */
export function spentBudget(
  store: Store,
  task: Task,
  sums = new Map<string, Spent>(),
): { of: "plan" | "task"; overrun: Overrun } | undefined {
  for (const { of, budget, spent } of budgetsOf(store, task)) {
    if (!isLimited(budget)) continue;
    const sum = (of === "plan" && sums.get(task.plan)) || spent();
    if (of === "plan") sums.set(task.plan, sum);
    const overrun = overrunOf(budget, sum);
    if (overrun) return { of, overrun };
  }
  return undefined;
}

export function hasTimeBudget(store: Store, task: Task): boolean {
  return budgetsOf(store, task).some(({ budget }) => budget.time !== null);
}

/** What a task's next turn is told of its budgets. */
export function limitsOf(store: Store, task: Task): Pick<TurnRequest, "costLimit" | "timed"> {
  const budgets = budgetsOf(store, task).filter(({ budget }) => isLimited(budget));
  // Turns that run side by side cannot see each other's cost, so each gets a share, and another when that is spent.
  const costsLeft = budgets.flatMap(({ of, budget, spent }) =>
    budget.cost === null ? [] : (budget.cost - spent().cost) / turnsAtOnce(store, task, of),
  );
  return {
    costLimit: costsLeft.length > 0 ? Math.min(...costsLeft) : null,
    timed: hasTimeBudget(store, task),
  };
}

function turnsAtOnce(store: Store, { plan, replicaOf }: Task, of: "plan" | "task"): number {
  const sharing = of === "plan" ? countAtWork(store, plan) : replicaOf ? countAtWork(store, plan, replicaOf) : 1;
  return Math.max(1, Math.min(plans.get(store, plan).maxParallel, sharing));
}
