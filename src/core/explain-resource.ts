import type { Lock, Waiter } from "./resource.ts";
import { listOf, oneLine } from "./text.ts";

export function resetCommandOf({ task }: Pick<Lock, "task">): string {
  return `towline task reconcile ${task} --reset`;
}

export function skipCommandOf({ task }: Pick<Lock, "task">): string {
  return `towline task reconcile ${task} --skip-reset`;
}

export function describeUser(purpose: Waiter["purpose"], task: string, plan: string): string {
  if (purpose === "baseline") return `the baseline of ${plan}`;
  if (purpose === "combine") return `the combination of ${plan}`;
  return purpose === "verify" ? `the verification of ${task}` : task;
}

export function holderOf({ purpose, task, plan }: Lock): string {
  return describeUser(purpose, task, plan);
}

export function explainFailedReset(lock: Lock): { reason: string; fix: string } {
  const what = lock.reset === null ? "be freed" : "be reset";
  return {
    reason: `the resource ${lock.id} could not ${what} after ${holderOf(lock)}, and stays unavailable: ${oneLine(lock.failure ?? "", 600)}`,
    fix: resetCommandOf(lock),
  };
}

function describeLock(lock: Lock): string {
  const holder = holderOf(lock);
  if (lock.state === "used") return `${lock.id}, which ${holder} holds`;
  if (lock.reset === null) return `${lock.id}, which ${holder} holds until its processes are proved gone`;
  if (lock.state === "failed") return `${lock.id}, which could not be reset after ${holder}`;
  return `${lock.id}, which is being reset after ${holder}`;
}

/** `granted` are the waiters for which resources are kept. */
export function explainWaiter(
  { resources }: Pick<Waiter, "resources">,
  locks: readonly Lock[],
  granted: readonly Waiter[],
): { reason: string; fix: string | null } {
  const own = locks.filter(({ id }) => resources.includes(id));
  const kept = granted.flatMap(({ id, plan, purpose, resources: theirs }) =>
    theirs.flatMap((name) =>
      resources.includes(name) ? `${name}, which is kept for ${describeUser(purpose, id, plan)}` : [],
    ),
  );
  const parts = [...own.map(describeLock), ...kept];
  const failed = own.find(({ state }) => state === "failed");
  return {
    reason:
      parts.length > 0
        ? `waits for the resource ${parts.join(", and for ")}`
        : `waits in line for the resource ${listOf(resources)}`,
    fix: failed ? resetCommandOf(failed) : null,
  };
}
