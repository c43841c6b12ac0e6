import type { Plan } from "./plan.ts";
import type { Question } from "./question.ts";
import { ownerIdOf } from "./replica-id.ts";
import { apartFirst, schedule } from "./schedule.ts";
import { scopesOverlap } from "./scope.ts";
import type { Task } from "./task.ts";

/** How far down the queue to look for a task whose scope overlaps none that is running. */
const LOOK_AHEAD = 50;

/** One plan's bid for agent slots. Its tasks are asked for only when it has room. */
export interface Bid {
  plan: Pick<Plan, "maxParallel">;
  mayStart: boolean;
  running: number;
  /** The permits that are answered, and whose turns want their slots back. */
  answered: readonly Question[];
  reviewsDue: readonly Task[];
  /** The first of its ready tasks. */
  ready(limit: number): readonly Task[];
  working(): readonly Task[];
}

function queueOf({ plan: { maxParallel }, ready, working }: Bid): readonly Task[] {
  const queue = ready(maxParallel);
  if (queue.every(({ spec }) => spec.contract.scope.length === 0)) return queue;
  const overlap = (one: Task, other: Task): boolean =>
    one.base === other.base &&
    ownerIdOf(one.id) !== ownerIdOf(other.id) &&
    scopesOverlap(one.spec.contract.scope, other.spec.contract.scope);
  return apartFirst(ready(maxParallel + LOOK_AHEAD), working(), overlap);
}

/** Who gets the free slots, best first. An answered permit goes before a review, and that before a task that has not begun. */
export function awardSlots<Bidder extends Bid>(
  bids: readonly Bidder[],
  free: number,
): { bid: Bidder; claim: Task | Question }[] {
  const demands = bids.map((bid) => {
    const {
      plan: { maxParallel: limit },
      running,
    } = bid;
    const ready = bid.mayStart && running < limit ? [...bid.reviewsDue, ...queueOf(bid)] : [];
    return { limit, running, ready: [...bid.answered, ...ready].map((claim) => ({ bid, claim })) };
  });
  return schedule(demands, free);
}

export function slotsLeft(cap: number, used: ReadonlyMap<string, number>): number {
  return [...used.values()].reduce((left, count) => left - count, cap);
}

/** The order in which tasks are checked and reviewed. */
export function byUrgency(a: Task, b: Task): number {
  return b.priority - a.priority || b.rank - a.rank || a.since - b.since;
}
