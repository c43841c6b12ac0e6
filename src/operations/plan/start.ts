import { NO_BUDGET, withRaise } from "../../core/budget.ts";
import { isReplicating, wantsReplicas } from "../../core/replica.ts";
import { agentOf, isClosed } from "../../core/task.ts";
import { typedFlags } from "../../core/text.ts";
import { basesOf, plans } from "../../store/plans.ts";
import { projects } from "../../store/projects.ts";
import { openReplicasOf } from "../../store/replicas.ts";
import { tasksOfPlan } from "../../store/tasks.ts";
import { requireApprovedDraft } from "../access/approval.ts";
import { findPlan, planField } from "../find.ts";
import { flag, OPERATING, type Outcome, operation } from "../operation.ts";
import { offerIfRunning, ringFor, ringForOthers, supplyFor } from "../ring.ts";
import { renewWakes } from "../seat/resident.ts";
import { activate, readUntil, refuseIfEnded, untilField } from "../submit/activate.ts";
import { clearAgents } from "../submit/agents.ts";
import { announceBases } from "../submit/bases.ts";
import { budgetField, readRaise } from "../submit/raise.ts";
import { repinBases } from "../submit/repin.ts";
import { currentSummary } from "./follow.ts";
import type { PlanSummary } from "./summary.ts";

export const start = operation({
  input: {
    plan: planField,
    yes: flag("Agree to run the plan's agents, and go on even if the base fails its checks"),
    until: untilField,
    budget: budgetField,
    extraUsage: flag("Agree to paid usage past a subscription's limits"),
  },
  positionals: ["plan"],
  details:
    "It does not read the plan's file again; `towline run` does. Tasks that have not started build on the base as it is now, and agents and jobs get this shell's environment from here on. It reopens any account that blocks the plan. On a seat, it renews wakes that are used up.",
  example: "towline plan start tags",
  roles: OPERATING,
  async run(input, context): Promise<PlanSummary & Outcome> {
    const { store } = context;
    const plan = await findPlan(context, input.plan);
    refuseIfEnded(plan);
    await requireApprovedDraft(context, plan);
    const projectOf = new Map(basesOf(store, plan.id).map(({ id, project }) => [id, projects.get(store, project)]));
    const [until, budget] = [readUntil(input.until, store.now()), readRaise(input.budget)];
    const uses = tasksOfPlan(store, plan.id)
      .flatMap((task) => [task, ...openReplicasOf(store, task)])
      .flatMap((task) => {
        const replicas = wantsReplicas(task) || isReplicating(task) ? task.spec.settings.replicas : [];
        const project = projectOf.get(task.base);
        return project && task.status !== "delivered" && !isClosed(task.status)
          ? { project, settings: { ...task.spec.settings, agent: agentOf(task), replicas } }
          : [];
      });
    // An agent that Towline runs may give its server next to no environment.
    const supply = { ...supplyFor(context, plan.id), replace: !("seat" in context.identity && context.identity.seat) };
    const flags = typedFlags({ until: input.until, budget: input.budget, extraUsage: input.extraUsage });
    const again = ["towline plan start", plan.id, ...flags].join(" ");
    await clearAgents(context, uses, supply.environment, { yes: input.yes, again });
    const pins = await repinBases(context, plan.id);
    await announceBases(context, pins);
    // The new environment goes first, or a controller that holds the old would try that once more.
    await offerIfRunning(context, supply);
    const others = store.write(() => {
      const { raisedBudget } = plans.get(store, plan.id);
      plans.update(store, plan.id, {
        extraUsage: input.extraUsage,
        raisedBudget: budget && withRaise(raisedBudget ?? NO_BUDGET, budget),
      });
      const covered = renewWakes(context, plan.id);
      return [...covered, ...activate(context, plans.get(store, plan.id), pins, { yes: input.yes, until })];
    });
    await ringFor(context, [supply]);
    await ringForOthers(context, others);
    return {
      ...(await currentSummary(context, plan.id)),
      message: `Started ${plan.id}.`,
      next: `towline plan show ${plan.id} --watch`,
    };
  },
});
