import { TowlineError } from "../../core/errors.ts";
import { isClosed, shortIdOf, type Task } from "../../core/task.ts";
import { oneLine } from "../../core/text.ts";
import type { PlanEvent } from "../../store/events.ts";
import { bases, basesOf } from "../../store/plans.ts";
import { tasks, tasksOfPlan } from "../../store/tasks.ts";
import type { Context } from "../context.ts";
import { request } from "../request.ts";
import { namesOf } from "../task/names.ts";
import type { LandResult } from "./result.ts";
import { awaitTidying, describeLanding } from "./result.ts";

export async function mergePulls(
  context: Context,
  plan: string,
  { key, chosen, squash, dryRun }: { key: string; chosen: readonly Task[]; squash: boolean; dryRun: boolean },
): Promise<LandResult["bases"]> {
  const { store, surface } = context;
  const ids = chosen.map(({ id }) => id);
  const due = chosen.filter(({ landed }) => landed === null);
  const before = basesOf(store, plan).filter(({ id }) => due.some(({ base }) => base === id));
  const left = tasksOfPlan(store, plan).find(({ id, status }) => !isClosed(status) && !ids.includes(id));
  if (left && before.some(({ forge }) => forge?.pullRequests === "single"))
    throw new TowlineError(
      "refused",
      `Nothing was landed: the plan has one pull request, and ${left.id} would be left out.`,
      `towline plan show ${plan}`,
    );
  if (!dryRun) {
    if (due.length > 0)
      surface.note(
        `Merging ${namesOf(due, 10)} on the forge, each once it is green. That goes on after Ctrl-C, until \`towline plan stop ${plan}\`.`,
      );
    const tell = ({ task, text }: PlanEvent): void =>
      surface.note(`  ${task ? `${shortIdOf(task)}: ` : ""}${oneLine(text, 300)}`);
    await request(
      context,
      plan,
      key,
      { kind: "land", tasks: ids, squash },
      (event) => event.kind !== "warning" && tell(event),
    );
    await awaitTidying(context, plan, ids);
  }
  return before.map(({ id, commit: from }) => {
    const own = due.filter(({ base }) => base === id).map((task) => tasks.get(store, task.id));
    const steps = own.map(({ id: task, head, landed }) => ({ task, head: head ?? "", commit: landed ?? "" }));
    return describeLanding(context, id, from, dryRun ? null : bases.get(store, id).commit, steps);
  });
}
