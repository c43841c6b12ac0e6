import { basesOf, plans } from "../../store/plans.ts";
import { projects } from "../../store/projects.ts";
import { tasksOfPlan } from "../../store/tasks.ts";
import { findPlan, planField } from "../find.ts";
import { flag, type Outcome, operation, STEERING } from "../operation.ts";
import { ringFor, supplyFor } from "../ring.ts";
import { activate, refuseIfCancelled } from "../submit/activate.ts";
import { clearAgents } from "../submit/agents.ts";
import { announceBases, repinBases } from "../submit/bases.ts";
import { currentSummary } from "./follow.ts";
import type { PlanSummary } from "./summary.ts";

export const start = operation({
  input: { plan: planField, yes: flag("Agree to run the plan's agents, and go on even if the base fails its checks") },
  positionals: ["plan"],
  details:
    "It does not read the plan's file again; `towline run` does. Tasks that have not started build on the base as it is now, and agents and jobs get this shell's environment from here on.",
  example: "towline plan start tags",
  roles: STEERING,
  async run(input, context): Promise<PlanSummary & Outcome> {
    const { store } = context;
    const plan = await findPlan(context, input.plan);
    refuseIfCancelled(plan);
    const projectOf = new Map(basesOf(store, plan.id).map(({ id, project }) => [id, projects.get(store, project)]));
    const uses = tasksOfPlan(store, plan.id).flatMap(({ base, spec, status }) => {
      const project = projectOf.get(base);
      return project && status !== "delivered" && status !== "cancelled" ? { project, agent: spec.settings.agent } : [];
    });
    const supply = supplyFor(context, plan.id);
    await clearAgents(context, uses, supply.environment, { yes: input.yes, again: `towline plan start ${plan.id}` });
    const pins = await repinBases(context, plan.id);
    await announceBases(context, pins);
    store.write(() => activate(context, plans.get(store, plan.id), pins, input));
    await ringFor(context, [{ ...supply, replace: true }]);
    return {
      ...(await currentSummary(context, plan.id)),
      message: `Started ${plan.id}.`,
      next: `towline plan show ${plan.id} --watch`,
    };
  },
});
