import { edited, retried } from "../../core/decide.ts";
import { TowlineError } from "../../core/errors.ts";
import { changesFooting, type Difference, describeDifference } from "../../core/revision.ts";
import { hasStarted, isDelivered, type Task } from "../../core/task.ts";
import { bases, plans } from "../../store/plans.ts";
import { projects } from "../../store/projects.ts";
import { redirectTask, startTaskOver } from "../../store/redirect.ts";
import type { Store } from "../../store/store.ts";
import { moveTask, tasks } from "../../store/tasks.ts";
import type { Context } from "../context.ts";
import { findTask, taskField } from "../find.ts";
import { flag, operation, STEERING } from "../operation.ts";
import { changePlan, supplyFor } from "../ring.ts";
import { refuseIfCancelled } from "../submit/activate.ts";
import { clearAgents } from "../submit/agents.ts";
import { repinBases, storeBase } from "../submit/bases.ts";
import { comparePlan, describeEdit, editFix } from "../submit/compare.ts";
import { type LoadedPlan, loadPlan, requireRepository } from "../submit/load.ts";
import { revisePlan } from "../submit/revise.ts";
import { effectOnDescendants } from "./kept.ts";
import { goesOn, refusal } from "./outcome.ts";

export const retry = operation({
  input: {
    task: taskField,
    edit: flag("Read the task anew from the plan's file"),
    fresh: flag("Start over from its parent, in a new worktree; the old work is saved first"),
    yes: flag("Agree to run an agent that the edit brings in"),
  },
  positionals: ["task"],
  details:
    "A blocked or cancelled task goes on from its work, with all its repairs. With --edit or --fresh, a running or delivered task can be retried too.",
  example: "towline task retry tags/search --edit",
  roles: STEERING,
  async run({ task: given, edit, fresh, yes }, context) {
    const seen = await findTask(context, given);
    const { id, plan } = seen;
    refuseIfCancelled(plans.get(context.store, plan));
    const loaded = edit
      ? await reload(context, seen, { yes, again: `towline task retry ${id} --edit${fresh ? " --fresh" : ""}` })
      : undefined;
    // A setup that failed before any attempt is often mended by a commit to the base.
    const pins =
      seen.attempts === 0 && seen.block?.cause.kind === "setup" && !edit ? await repinBases(context, plan) : [];

    const lines = await changePlan(context, plan, (store) => {
      const before = tasks.get(store, id);
      const wasOnBase = before.parent === bases.get(store, before.base).commit;
      for (const pin of pins) storeBase(store, plan, pin);
      const { differences, notes } = loaded ? takeEdit(store, before, loaded, fresh) : { differences: [], notes: [] };
      const task = tasks.get(store, id);
      const baseMoved = task.attempts === 0 && wasOnBase && task.parent !== bases.get(store, task.base).commit;
      const startsOver =
        (fresh || baseMoved || changesFooting(differences)) && (task.parent !== null || hasStarted(task));
      const said = startsOver ? startOver(store, task) : goOn(store, task, differences, loaded !== undefined);
      const effects = isDelivered(before.status) ? effectOnDescendants(store, task, "it is delivered again") : [];
      return [...notes, ...differences.flatMap(describeDifference).map((line) => `  ${line}`), said, ...effects];
    });
    return goesOn(context.store, id, lines);
  },
});

async function reload(context: Context, task: Task, consent: { yes?: boolean; again: string }): Promise<LoadedPlan> {
  const { store } = context;
  const plan = plans.get(store, task.plan);
  const repository = await requireRepository(context, plan.checkout).catch(() =>
    requireRepository(context, projects.get(store, plan.project).root),
  );
  const loaded = await loadPlan(context, repository, plan.file, plan.flags);
  const uses = loaded.tasks
    .filter(({ ticked }) => !ticked)
    .map(({ pin, settings }) => ({ project: pin.repository, agent: settings.agent }));
  await clearAgents(context, uses, supplyFor(context, plan.id).environment, consent);
  return loaded;
}

function takeEdit(
  store: Store,
  task: Task,
  loaded: LoadedPlan,
  fresh: boolean | undefined,
): { differences: Difference[]; notes: string[] } {
  const comparison = comparePlan(store, task.plan, loaded.tasks, task.id);
  const own = comparison.listed.find(({ id }) => id === task.id);
  if (!own)
    throw new TowlineError(
      "bad_plan",
      `${task.shortId} is no longer in ${loaded.file}.`,
      `towline task cancel ${task.id}`,
    );
  if (hasStarted(task) && changesFooting(own.differences) && !fresh) {
    throw new TowlineError(
      "task_started",
      `${describeEdit(own)}\nThat gives it another parent, so it must start over.`,
      editFix(own),
    );
  }
  return { differences: own.differences, notes: revisePlan(store, task.plan, loaded, comparison, task.id) };
}

function startOver(store: Store, task: Task): string {
  startTaskOver(store, task, "It starts over from its parent.");
  return `${task.id} starts over from its parent. Its earlier work will be saved under refs/towline/saved/${task.id}/.`;
}

function goOn(store: Store, task: Task, differences: readonly Difference[], wasRead: boolean): string {
  const { id, status } = task;
  if (differences.length > 0 && hasStarted(task)) {
    const after = redirectTask(
      store,
      task,
      edited(
        task,
        differences.map(({ key }) => key),
      ),
      "It was edited.",
    );
    return after.status === "verifying" ? `${id} will be checked again.` : `${id} goes on from its work, as edited.`;
  }
  if (status === "blocked" || status === "cancelled") {
    moveTask(store, task, retried(task), "It is retried.");
    return `${id} will be tried again.`;
  }
  if (wasRead && !hasStarted(task)) return `${id} has not started, and will run as the file says.`;
  if (!hasStarted(task) || status === "ready") throw refusal(task, `is ${status}, and needs no retry`);
  const edit = wasRead ? "its entry in the plan has not changed" : "--edit takes in a change to its entry in the plan";
  throw refusal(task, `is ${status}: ${edit}, and --fresh starts it over`, `towline task retry ${id} --fresh`);
}
