import { TowlineError } from "../../core/errors.ts";
import { seatOfPlan } from "../../core/seat.ts";
import { isLive } from "../../core/task.ts";
import { plural } from "../../core/text.ts";
import { lastEventId } from "../../store/events.ts";
import { nudgePlan, plans } from "../../store/plans.ts";
import { cancelTask } from "../../store/redirect.ts";
import { withdrawLandings } from "../../store/requests.ts";
import { closeSeatOf, dropTurn, seats, taskIn } from "../../store/seats.ts";
import type { Store } from "../../store/store.ts";
import { tasksOfPlan } from "../../store/tasks.ts";
import type { Context } from "../context.ts";
import { findPlanToEnd } from "../draft/end-drafting.ts";
import { asWork, planField } from "../find.ts";
import { watchUnreached } from "../machine/unreached.ts";
import { flag, OPERATING, type Outcome, operation } from "../operation.ts";
import { awaitEffect, changePlan } from "../ring.ts";
import { pullsLeftOpen, whatWasKept } from "../task/kept.ts";
import { isCancelledWithPlan, previewCancel } from "./cancel-preview.ts";
import { currentSummary } from "./follow.ts";
import type { PlanSummary } from "./summary.ts";

function endLeadsTurn(store: Store, plan: string): void {
  const seat = seats.find(store, seatOfPlan(plan));
  if (!seat || taskIn(store, seat).status !== "working") return;
  dropTurn(store, seat, "Its plan was stopped.");
  nudgePlan(store, seat.id);
}

/** The lead's processes are those of the plan that stores its seat. */
async function awaitLead(context: Context, plan: string): Promise<void> {
  const seat = seatOfPlan(plan);
  if (plans.find(context.store, seat)?.moving) await awaitEffect(context, seat, "its lead to end", () => false);
}

export const stop = operation({
  input: { plan: planField, now: flag("Also interrupt the agents and checks that are running") },
  positionals: ["plan"],
  details:
    "Running attempts finish and are verified, unless you pass --now. Its lead may only read meanwhile. `towline plan start` resumes the plan.",
  example: "towline plan stop tags --now",
  roles: OPERATING,
  async run({ plan: given, now = false }, context): Promise<PlanSummary & Outcome> {
    const { id } = await findPlanToEnd(context, given);
    const warn = watchUnreached(context, id);
    const queued = await changePlan(context, id, (store) => {
      const { status, stop } = plans.get(store, id);
      if (status !== "active" && status !== "stopped") {
        throw new TowlineError(
          "refused",
          `${id} is ${status === "draft" ? "a draft" : status}, so there is nothing to stop.`,
          `towline plan show ${id}`,
        );
      }
      plans.update(store, id, {
        status: "stopped",
        stop: { kind: "user", now: now || (stop?.kind === "user" && stop.now) },
      });
      if (now) endLeadsTurn(store, id);
      return withdrawLandings(store, id);
    });
    if (now) {
      await awaitEffect(context, id, "its processes to end", () => false, warn);
      await awaitLead(context, id);
    }
    const summary = await currentSummary(context, id);
    const live = summary.tasks.filter(({ status }) => isLive(status)).length;
    const rest = now
      ? " What was running is interrupted, and its work is kept."
      : live > 0
        ? ` ${plural(live, "running task")} will finish; --now interrupts.`
        : "";
    return { ...summary, message: [`Stopped ${id}.${rest}`, ...queued].join("\n"), next: `towline plan start ${id}` };
  },
});

export const cancel = operation({
  input: { plan: planField, dryRun: flag("Only show what it would cancel and keep") },
  positionals: ["plan"],
  details:
    "Every process of the plan is ended. Delivered branches and worktrees stay, and unfinished work is saved to refs under refs/towline/saved/.",
  example: "towline plan cancel tags",
  roles: OPERATING,
  effect: "destroys",
  async run(input, context): Promise<PlanSummary & Outcome> {
    const { id } = asWork(await findPlanToEnd(context, input.plan));
    // An archived plan is refused below, with nothing changed.
    if (input.dryRun && plans.get(context.store, id).status !== "archived") {
      const message = context.store.read(() => previewCancel(context.store, id));
      return { ...(await currentSummary(context, id)), message, next: `towline plan cancel ${id}` };
    }
    const since = lastEventId(context.store, id);
    const warn = watchUnreached(context, id);
    const { cancelled, queued } = await changePlan(context, id, (store) => {
      if (plans.get(store, id).status === "archived")
        throw new TowlineError(
          "refused",
          `${id} is archived, so there is nothing to cancel.`,
          `towline plan show ${id}`,
        );
      const queued = withdrawLandings(store, id, "the plan was cancelled");
      plans.update(store, id, { status: "cancelled", stop: null });
      closeSeatOf(store, id);
      const open = tasksOfPlan(store, id).filter(isCancelledWithPlan);
      for (const task of open) cancelTask(store, task, "The plan was cancelled.");
      return { cancelled: open.length, queued };
    });
    await awaitEffect(context, id, "its processes to end and its work to be saved", () => false, warn);
    await awaitLead(context, id);
    const lines = [
      `Cancelled ${id}, with ${plural(cancelled, "unfinished task")}.`,
      ...whatWasKept(context.store, id, since),
      ...pullsLeftOpen(context.store, tasksOfPlan(context.store, id)),
      ...queued,
    ];
    return { ...(await currentSummary(context, id)), message: lines.join("\n"), next: null };
  },
});
