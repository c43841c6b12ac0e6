import { isClosed } from "../../core/task.ts";
import { shellWord } from "../../core/text.ts";
import { eventsAfter, lastEventId } from "../../store/events.ts";
import { plans } from "../../store/plans.ts";
import { openRequest } from "../../store/requests.ts";
import { tasks, tasksOfPlan } from "../../store/tasks.ts";
import { asWork, findTarget } from "../find.ts";
import { flag, operation, text, USER_ONLY } from "../operation.ts";
import { namesOf } from "../task/names.ts";
import { refuseReplica } from "../task/replicas.ts";
import { chooseTasks } from "./choose.ts";
import { landLocally, previewLanding } from "./local.ts";
import { mergePulls } from "./on-forge.ts";
import type { LandResult } from "./result.ts";

export const land = operation({
  input: {
    target: text("A plan, or a task with all that it needs; not needed when this project has one plan"),
    squash: flag("One commit for each task, in place of merges"),
    dryRun: flag("Show what would land, and change nothing"),
  },
  positionals: ["target"],
  details:
    "It builds the result, runs the tasks' checks on exactly that, and moves the base only if they pass and the base has not moved. Your unrelated edits stay. It pushes nothing. A plan with pull requests has those merged instead, from the bottom up, each once it is green. Ctrl-C leaves it running, and the same command joins it again.",
  example: "towline land tags --squash",
  roles: USER_ONLY,
  effect: "destroys",
  async run({ target: given, squash = false, dryRun = false }, context): Promise<LandResult> {
    const { store } = context;
    const target = asWork(await findTarget(context, given));
    refuseReplica(target.task, (owner) => `towline land ${owner}`);
    const plan = target.plan.id;
    const key = `towline land ${shellWord(target.id)}${squash ? " --squash" : ""}`;
    const since = lastEventId(store, plan);
    const joined = openRequest(store, plan, key)?.wish;
    const chosen =
      joined?.kind === "land" && !dryRun
        ? joined.tasks.map((id) => tasks.get(store, id))
        : await chooseTasks(context, target);
    const due = chosen.filter(({ landed }) => landed === null);
    const onForge = target.plan.flags.pr === true;
    if (due.length > 0 && !dryRun && !onForge)
      context.surface.note(`Checking the result of landing ${namesOf(due, 10)}.`);
    for (const { id } of due.filter(({ landingDoubt }) => landingDoubt === "reverted" && !onForge))
      context.surface.warn(`${id} had landed and was reverted. Landing applies it again.`);
    const landed = onForge
      ? await mergePulls(context, plan, { key, chosen, squash, dryRun })
      : await (dryRun ? previewLanding(context, key, due, squash) : landLocally(context, plan, key, chosen, squash));

    const { status } = plans.get(store, plan);
    const left = tasksOfPlan(store, plan).filter(
      (task) => !isClosed(task.status) && !chosen.some(({ id }) => id === task.id),
    );
    const warnings = eventsAfter(store, plan, since).flatMap(({ kind, text }) => (kind === "warning" ? text : []));
    const after = status === "completed" ? `towline archive ${plan} --landed` : `towline plan show ${plan}`;
    return {
      plan,
      status,
      dryRun,
      squash,
      onForge,
      bases: landed,
      left: left.map(({ id, status }) => ({ id, status })),
      warnings,
      next: dryRun && due.length > 0 ? key : after,
    };
  },
});
