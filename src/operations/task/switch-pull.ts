import { TowlineError } from "../../core/errors.ts";
import { asUnavailable, isUnavailable } from "../../core/forge-error.ts";
import type { Task } from "../../core/task.ts";
import { isLive } from "../../core/task.ts";
import { oneLine } from "../../core/text.ts";
import { deliveryOf } from "../../store/deliveries.ts";
import { namePull } from "../../store/delivery-turns.ts";
import { withdrawLandingOf } from "../../store/requests.ts";
import { tasks } from "../../store/tasks.ts";
import type { Context } from "../context.ts";
import { openLink } from "../forge.ts";
import { repositoriesOf } from "../repositories.ts";
import { changePlan } from "../ring.ts";
import { pullsLeftOpen } from "./kept.ts";
import { refusal } from "./outcome.ts";

/** Gives the task the pull request of that number, or with "new" another. Says what it did. */
export async function switchPull(context: Context, seen: Task, given: string): Promise<string[]> {
  const { id, plan } = seen;
  const number = Number(/^#?([1-9]\d{0,8})$/.exec(given)?.[1]) || null;
  if (!number && given !== "new")
    throw new TowlineError("usage", `--pr must be a pull request's number or "new", not "${oneLine(given, 40)}".`);
  const { base, project } = repositoriesOf(context, seen.base);
  if (!base.forge?.pullRequests)
    throw refusal(seen, "is in a plan that opens no pull requests", `towline plan publish ${plan}`);
  if (number) {
    const pull = await (await openLink(context, project, base.forge)).forge.pullRequest(number).catch(asUnavailable);
    if (isUnavailable(pull))
      throw new TowlineError(
        "not_found",
        `${base.forge.repo} has no pull request #${number}.`,
        `towline delivery show ${id}`,
      );
  }

  return changePlan(context, plan, (store) => {
    const task = tasks.get(store, id);
    if (isLive(task.status))
      throw refusal(task, `is ${task.status}; wait until it is at rest`, `towline plan show ${plan} --watch`);
    const left = deliveryOf(store, task)?.number === number ? [] : pullsLeftOpen(store, [task]);
    withdrawLandingOf(store, task, "is retried");
    namePull(store, task, number);
    return [
      `${id} will go on with ${number ? `pull request #${number}` : "a new pull request, from a new branch"}.`,
      ...left,
    ];
  });
}
