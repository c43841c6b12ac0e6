import { offersForPlan } from "../../core/offers.ts";
import { lastEventId } from "../../store/events.ts";
import { historyOf } from "../../store/history.ts";
import { basesOf, countPlans, newestPlans, plans } from "../../store/plans.ts";
import { projects } from "../../store/projects.ts";
import { countByStatus } from "../../store/tasks.ts";
import { findPlan } from "../find.ts";
import { count, flag, operation, STEERING, text } from "../operation.ts";
import { currentSummary, followPlan } from "./follow.ts";

export const list = operation({
  input: { limit: count("How many to show, newest first (default 50)", 1) },
  example: "towline plan list",
  roles: STEERING,
  effect: "reads",
  run: ({ limit = 50 }, { store, identity }) =>
    store.read(() => ({
      plans: newestPlans(store, limit, undefined, identity).map(
        ({ id, title, status, revision, project, createdAt }) => ({
          id,
          title,
          status,
          revision,
          project: projects.get(store, project).name,
          projects: [...new Set(basesOf(store, id).map((base) => projects.get(store, base.project).name))],
          createdAt,
          counts: countByStatus(store, id),
        }),
      ),
      total: countPlans(store, identity),
    })),
});

export const show = operation({
  input: {
    plan: text("A plan's id (default: this project's newest)"),
    watch: flag("Follow the plan until nothing more can move"),
    graph: flag("Add edges, gates and the critical path"),
    timeline: flag("Add where the time and money went"),
    stack: flag("Add the branches in landing order"),
  },
  positionals: ["plan"],
  example: "towline plan show tags --watch",
  roles: STEERING,
  effect: "reads",
  async run(input, context) {
    const { id } = await findPlan(context, input.plan, { orNewest: true });
    const summary = await (input.watch
      ? followPlan(context, id, lastEventId(context.store, id))
      : currentSummary(context, id));
    const isDrawn = input.graph || input.timeline || input.stack;
    return {
      ...summary,
      ...(isDrawn ? (await import("./pictures.ts")).picturesOf(context.store, id, input) : {}),
      offers: offersForPlan(plans.get(context.store, id), summary.counts),
      history: historyOf(context.store, id),
    };
  },
});
