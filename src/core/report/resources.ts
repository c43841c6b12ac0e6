import {
  describeUser,
  explainFailedReset,
  explainWaiter,
  holderOf,
  resetCommandOf,
  skipCommandOf,
} from "../explain-resource.ts";
import { groupBy } from "../groups.ts";
import type { Lock } from "../resource.ts";
import type { Task } from "../task.ts";
import type { Facts, PlanFacts } from "./facts.ts";
import { heldUpBy } from "./facts.ts";
import type { Finding } from "./finding.ts";
import { namesOf, planFinding, sentence } from "./finding.ts";

/** Whether a ready task would only join the line for a resource, if it were given a slot. */
export function isLockedOut({ spec }: Task, { locks }: Facts): boolean {
  return locks.some(({ id }) => spec.settings.resource?.includes(id));
}

function lockFinding(lock: Lock, of: PlanFacts, facts: Facts): Finding[] {
  const { id, state, since, reset, task } = lock;
  const standing = of.tasks.get(task);
  const some = standing && (lock.purpose === "attempt" || lock.purpose === "verify") ? [standing] : [];
  const holder = holderOf(lock);
  if (state === "failed") {
    const { reason, fix } = explainFailedReset(lock);
    const row = { since, evidence: sentence(reason), fix, alternatives: [skipCommandOf(lock)] };
    return [planFinding("reset-stuck", of, some, row)];
  }
  if (reset === null) return [];
  const isInUse = state === "used" && (facts.controllerRunning || facts.stillUsed?.has(id) === true);
  if (!isInUse && (!facts.controllerRunning || of.plan.lacks === "environment")) {
    const lack = facts.controllerRunning
      ? "the controller no longer holds the plan's environment"
      : "no controller is running";
    const evidence = `The resource ${id} is owed a reset after ${holder}, and ${lack}.`;
    return [planFinding("reset-stuck", of, some, { since, evidence, fix: resetCommandOf(lock) })];
  }
  const again = lock.failure ? ` The last try failed: ${sentence(lock.failure)}` : "";
  return [
    planFinding("reset-owed", of, some, {
      since,
      evidence: `The resource ${id} is owed a reset after ${holder}.${again}`,
      waiting: isInUse ? "Its holder still runs, and the reset follows by itself." : "The reset is under way.",
      meaning: id,
    }),
  ];
}

/** The waiters of a plan that wait for the same have one row. */
function waitFindings(of: PlanFacts, { locks, waiters }: Facts): Finding[] {
  const granted = waiters.filter((waiter) => waiter.granted);
  const own = waiters.filter(
    ({ id, plan, granted }) => plan === of.plan.id && !granted && !of.tasks.get(id)?.task.held,
  );
  return [...groupBy(own, ({ resources }) => resources.join())].map(([names, group]) => {
    const { reason, fix } = explainWaiter({ resources: names.split(",") }, locks, granted);
    const some = group.flatMap(({ id }) => of.tasks.get(id) ?? []);
    const others = group.flatMap(({ id, plan, purpose }) => (of.tasks.has(id) ? [] : describeUser(purpose, id, plan)));
    const who = [...others, ...(some.length > 0 ? [namesOf(some.map(({ task }) => task.id))] : [])].join(" and ");
    return planFinding("resource-wait", of, some, {
      since: group.reduce((first, { since }) => Math.min(first, since), Infinity),
      evidence: sentence(`${group.length > 1 ? "Each of " : ""}${who} ${reason}`),
      dependents: heldUpBy(...some),
      fix,
      waiting: "It goes on by itself once the resource is free, and takes no slot until then.",
      meaning: names,
    });
  });
}

/** A reset is owed whatever has become of its plan. */
export function resourceFindings(of: PlanFacts, facts: Facts): Finding[] {
  const locks = facts.locks.filter(({ plan }) => plan === of.plan.id);
  return [...locks.flatMap((lock) => lockFinding(lock, of, facts)), ...waitFindings(of, facts)];
}
