import { graphOf, type PlanGraph } from "../../core/plan-graph.ts";
import { type PlanStack, stacksOf } from "../../core/plan-stack.ts";
import { type Timeline, timelineOf } from "../../core/timeline/timeline.ts";
import { graphFacts, stackFacts, timelineFacts } from "../../store/plan-facts.ts";
import { basesOf } from "../../store/plans.ts";
import type { Store } from "../../store/store.ts";

/** What each flag of `plan show` adds. */
export interface Pictures {
  graph?: PlanGraph;
  timeline?: Timeline;
  stack?: PlanStack[];
}

export function picturesOf(store: Store, plan: string, wanted: { [Name in keyof Pictures]?: boolean }): Pictures {
  return store.read(() => ({
    ...(wanted.graph && { graph: graphOf(graphFacts(store, plan), basesOf(store, plan), store.now()) }),
    ...(wanted.timeline && { timeline: timelineOf(timelineFacts(store, plan), store.now()) }),
    ...(wanted.stack && { stack: stacksOf(stackFacts(store, plan)) }),
  }));
}
