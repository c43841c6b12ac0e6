import { successorOf } from "../core/branch-name.ts";
import type { Block, Failure } from "../core/cause.ts";
import { describeRemarks, handedOver, NO_COMMENTS, remarksFailure } from "../core/comments.ts";
import { mendingClash, retried } from "../core/decide.ts";
import type { Delivery } from "../core/delivery.ts";
import { UNPUBLISHED, voided } from "../core/delivery.ts";
import type { Mismatch } from "../core/mismatch.ts";
import { describeMismatch } from "../core/mismatch.ts";
import type { Base } from "../core/plan.ts";
import type { NextAttempt, Task, TaskChange } from "../core/task.ts";
import { deliveredOn } from "./combinations.ts";
import { changeDelivery, deliveryOf, ensureDelivery, isWhole, tasksIn } from "./deliveries.ts";
import { stackOn } from "./edges.ts";
import { nudgePlan } from "./plans.ts";
import type { Store } from "./store.ts";
import { isAsStored } from "./stored.ts";
import { descendantsOf, inLandingOrder, tasks, tasksWithStatus } from "./tasks.ts";
import { displaceDescendants, moveTask } from "./transitions.ts";

// How what is found on the forge, and what the user says to it, moves a task. All of these belong inside a transaction.

/** What is built on a task whose pull request is in trouble starts nothing until it is delivered again. */
export function leaveDelivered(store: Store, task: Task, change: TaskChange, text?: string): void {
  displaceDescendants(store, moveTask(store, task, change, text));
  nudgePlan(store, task.plan);
}

function blockingMismatch({ block }: Task): Mismatch | undefined {
  return block?.cause.kind === "delivery" ? block.cause.mismatch : undefined;
}

export function isBlockedByForge({ block }: Task): boolean {
  return block?.cause.kind === "delivery" || (block?.cause.kind === "failed" && block.cause.failure.kind === "ci");
}

/** A task that is at work is left to meet the mismatch when it next publishes. `met` is the task if it is doing that now. */
export function takeMismatch(store: Store, { id }: Delivery, mismatch: Mismatch, met?: Task): void {
  const delivery = changeDelivery(store, id, (before) => ({
    ...voided(before, describeMismatch(mismatch)),
    adoptions: before.adoptions.map((each) =>
      each.state === "open" && mismatch.kind === "head" ? { ...each, state: "void" } : each,
    ),
    reopens: false,
    pause: null,
  }));
  const task = met ?? tasks.get(store, delivery.task);
  const cause = { kind: "delivery", mismatch } as const;
  if (!met && task.status !== "delivered" && !isBlockedByForge(task)) return;
  if (isAsStored(task.block?.cause, cause)) return;
  const during =
    task.status === "working" ? "working" : task.block?.cause.kind === "delivery" ? task.block.during : "verifying";
  const next = during === "working" ? { ...task.next, retry: false } : ({ kind: "work" } as const);
  leaveDelivered(store, task, { status: "blocked", block: { cause, during }, next });
}

/** Under `pullRequests: single` the last task mends all, so it is built on the others first. */
export function standOnAll(store: Store, delivery: Delivery, task: Task): NextAttempt["restack"] {
  if (!isWhole(delivery)) return undefined;
  const above = new Set([task, ...descendantsOf(store, task.id)].map(({ id }) => id));
  for (const { id } of tasksIn(store, delivery))
    if (!above.has(id)) stackOn(store, task.id, id, "added to mend the pull request");
  return "base";
}

/** With a `block`, the repair is only made ready for a retry. */
export function startRepair(
  store: Store,
  delivery: Delivery,
  failure: Failure,
  { block, text }: { block?: Block; text?: string },
): void {
  const task = tasks.get(store, delivery.task);
  const next = { kind: "repair", failure, restack: standOnAll(store, delivery, task) } as const;
  leaveDelivered(
    store,
    task,
    { status: block ? "blocked" : "ready", block, next, repairsUsed: 0, interruptions: 0 },
    text,
  );
}

export function handOverComments(store: Store, delivery: Delivery): void {
  const { id, comments, pushed } = delivery;
  changeDelivery(store, id, { comments: handedOver(comments, pushed ?? "") });
  startRepair(store, delivery, remarksFailure(comments.offered), {
    text: `its worker gets ${describeRemarks(comments.offered)}`,
  });
}

/** Has a delivered task brought up to the base as it is now, with a worker only if that conflicts. */
export function restackOnBase(store: Store, task: Task, text: string): void {
  leaveDelivered(store, task, mendingClash({ with: [], files: [], failure: null }), text);
}

/** A retry is the user's word that what blocks the task on the forge is to be put right. */
export function consentToMend(store: Store, task: Task): void {
  const delivery = deliveryOf(store, task);
  if (!delivery) return;
  const mismatch = blockingMismatch(task);
  changeDelivery(store, delivery.id, {
    ci: { ...delivery.ci, repairs: 0 },
    ...(mismatch?.kind === "base" && { target: mismatch.found }),
    // One that was closed before this plan came to it is taken as named.
    ...(mismatch?.kind === "closed" && { number: mismatch.number, reopens: true }),
  });
}

/** Gives the task a pull request that exists, or with null a new one from a new branch. */
export function namePull(store: Store, task: Task, number: number | null): void {
  const delivery = ensureDelivery(store, task);
  const mismatch = blockingMismatch(task);
  const rivals = mismatch?.kind === "duplicate" ? [mismatch.number, ...mismatch.others] : [];
  const dismissed = [...delivery.dismissed, ...rivals, delivery.number ?? []].flat().filter((each) => each !== number);
  const stem = isWhole(delivery) ? delivery.branch.replace(/-\d+$/, "") : task.branch;
  const change =
    number === null
      ? { ...UNPUBLISHED, joins: delivery.joins, branch: successorOf(stem, delivery.branch) }
      : { number, url: null, dismissed, reported: null, watched: false, comments: NO_COMMENTS };
  changeDelivery(store, delivery.id, { ...voided(delivery, "the user chose another pull request"), ...change });
  const owner = tasks.get(store, delivery.task);
  if (owner.status === "delivered") leaveDelivered(store, owner, { status: "verifying" });
  else if (owner.block?.cause.kind === "delivery")
    moveTask(store, owner, retried(owner), "It has another pull request.");
}

/** The delivered tasks of a base that begins to publish are delivered once more, from the bottom up. */
export function republish(store: Store, base: Base): void {
  for (const { id } of inLandingOrder(store, deliveredOn(store, base))) {
    const task = tasks.get(store, id);
    if (task.status === "delivered") leaveDelivered(store, task, { status: "verifying" });
  }
}

export function isBlockedByClosing(task: Task): boolean {
  return blockingMismatch(task)?.kind === "closed";
}

/** Has the closed pull requests that block a base's tasks read once more, since a person may have reopened one. */
export function watchClosedAgain(store: Store, { id, plan }: Base): void {
  for (const task of tasksWithStatus(store, plan, "blocked").filter(
    (each) => each.base === id && isBlockedByClosing(each),
  )) {
    const delivery = deliveryOf(store, task);
    if (delivery?.url) changeDelivery(store, delivery.id, { watched: true });
  }
}
