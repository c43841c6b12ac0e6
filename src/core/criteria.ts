import type { Evidence } from "./evidence.ts";
import { criteriaOf } from "./review.ts";

export interface Criterion {
  criterion: string;
  /** Only a review judges a criterion. Checks that pass say nothing about it. */
  state: "met" | "not met" | "not yet reviewed" | "not reviewed";
  evidence: string | null;
}

/** What is known of each acceptance criterion at a task's head. `isDue` says that a review is still to come. */
export function judgedCriteria(
  acceptance: readonly string[],
  review: Evidence["review"] | undefined,
  isDue: boolean,
): Criterion[] {
  if (review)
    return review.criteria.map(({ criterion, met, evidence }) => ({
      criterion,
      state: met ? "met" : "not met",
      evidence: evidence || null,
    }));
  const state = isDue ? "not yet reviewed" : "not reviewed";
  return (isDue ? criteriaOf(acceptance) : acceptance).map((criterion) => ({ criterion, state, evidence: null }));
}
