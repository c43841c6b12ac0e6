import { type Account, type Closure, isSameClosure, newAccount, reopened } from "../core/account.ts";
import { retried } from "../core/decide.ts";
import type { Task } from "../core/task.ts";
import { nudgePlan } from "./plans.ts";
import type { Store } from "./store.ts";
import { Table } from "./table.ts";
import { tasks, tasksBlockedBy, tasksWaitingOn } from "./tasks.ts";
import { moveTask } from "./transitions.ts";

const accounts = new Table<Account>("accounts", ["windows", "closures", "throttle"]);

export function accountOf(store: Store, id: string): Account {
  return accounts.find(store, id) ?? newAccount(id);
}

export function allAccounts(store: Store): Account[] {
  return accounts.all(store, "ORDER BY id");
}

export function changeAccount(store: Store, id: string, change: (account: Account) => Account): Account {
  const before = accounts.find(store, id);
  const after = change(before ?? newAccount(id));
  if (!before) accounts.insert(store, after);
  else if (after !== before) accounts.update(store, id, after);
  return after;
}

/** Has the tasks that wait on an account ask it again, and gives their plans. */
export function endWaitsOn(store: Store, account: string): string[] {
  return tasksWaitingOn(store, account).map(({ id, plan, wait }) => {
    if (wait?.kind === "account") tasks.update(store, id, { wait: { ...wait, until: store.now() } });
    nudgePlan(store, plan);
    return plan;
  });
}

/** Lifts one closure of an account, and resumes all the tasks that it blocks, in whatever plan. Gives those plans. */
export function reopenAccount(store: Store, account: string, lifted: Pick<Closure, "why" | "model">): string[] {
  changeAccount(store, account, (before) => reopened(before, lifted));
  const isLifted = ({ block }: Task): boolean =>
    block?.cause.kind === "account" ? isSameClosure(block.cause.closure, lifted) : lifted.why === "unclassified";
  const resumed = tasksBlockedBy(store, account)
    .filter(isLifted)
    .map((task) => {
      moveTask(store, task, { ...retried(task), repairsUsed: task.repairsUsed }, `${account} is open again`);
      nudgePlan(store, task.plan);
      return task.plan;
    });
  return [...new Set([...resumed, ...endWaitsOn(store, account)])];
}
