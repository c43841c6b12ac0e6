import { isDeepStrictEqual } from "node:util";
import { branchFor } from "../../core/branch-name.ts";
import { retried } from "../../core/decide.ts";
import type { Plan } from "../../core/plan.ts";
import { UNSTARTED } from "../../core/plan.ts";
import { changesFooting } from "../../core/revision.ts";
import { hasStarted, isClosed, newTask, type Task } from "../../core/task.ts";
import { listOf } from "../../core/text.ts";
import { forgetAddition } from "../../store/additions.ts";
import { dropUnusedBases, plans } from "../../store/plans.ts";
import { registerProject } from "../../store/projects.ts";
import { cancelTask, startTaskOver } from "../../store/redirect.ts";
import { openReplicasOf, syncReplicas } from "../../store/replicas.ts";
import { locksOf } from "../../store/resources.ts";
import type { Store } from "../../store/store.ts";
import { isAsStored } from "../../store/stored.ts";
import { deleteUntouchedTask, tasks } from "../../store/tasks.ts";
import { moveTask, refreshReadiness } from "../../store/transitions.ts";
import { namesOf } from "../task/names.ts";
import { storeBase } from "./bases.ts";
import { refuseTaken } from "./claims.ts";
import { type Compared, type Comparison, isEditOfStarted } from "./compare.ts";
import type { LoadedPlan } from "./load.ts";
import { keepsParent, placeTasks, wireTask } from "./wire.ts";
import { wireIssues, wireNamedPull } from "./wire-issues.ts";

/** The plan's row, with no task yet. */
export function createPlan(store: Store, id: string, loaded: LoadedPlan): void {
  const project = registerProject(store, loaded.repository).id;
  plans.insert(store, { id, name: loaded.id, project, ...headOf(loaded), ...UNSTARTED, createdAt: store.now() });
}

type Head = Pick<
  Plan,
  | "checkout"
  | "file"
  | "selector"
  | "flags"
  | "title"
  | "brief"
  | "maxParallel"
  | "maxChecks"
  | "disk"
  | "keepAwake"
  | "budget"
  | "notify"
  | "thresholds"
>;

function headOf(loaded: LoadedPlan): Head {
  const { repository, file, selector, flags, title, brief, maxParallel, maxChecks, disk, keepAwake, budget, notify } =
    loaded;
  return {
    checkout: repository.checkout,
    file,
    selector,
    flags,
    title,
    brief,
    maxParallel,
    maxChecks,
    disk,
    keepAwake,
    budget,
    notify,
    thresholds: loaded.thresholds,
  };
}

/**
 * Brings a stored plan in line with its file, and says what changed. Started tasks that were edited or removed stay as
 * they are, but for the one that is `edited`.
 */
export function revisePlan(
  store: Store,
  id: string,
  loaded: LoadedPlan,
  comparison: Comparison,
  edited?: string,
): string[] {
  const plan = plans.get(store, id);
  refuseTaken(store, id, loaded);
  const isLeft = (task: Compared): boolean => isEditOfStarted(task) && task.id !== edited;
  const baseIds = new Map(loaded.pins.map((pin) => [pin, storeBase(store, id, pin)]));
  const dropped = comparison.dropped.filter((task) => !hasStarted(task) && !isClosed(task.status));
  const said = describeRemovals(dropped, comparison, loaded);
  for (const task of dropped) {
    forgetAddition(store, id, task.shortId);
    // A reset runs with the settings of a task, even one that only lent them to a baseline.
    if (locksOf(store, task.id).length > 0 || !deleteUntouchedTask(store, task.id))
      cancelTask(store, task, "It was removed from the plan.");
  }

  const now = store.now();
  const added: string[] = [];
  const changed: string[] = [];
  const placements = placeTasks(comparison, isLeft);
  for (const [position, task] of comparison.listed.entries()) {
    const { stored, spec, wanted } = task;
    const rank = placements.get(task.id)?.rank ?? 1;
    const branch = stored?.parent || (stored && hasStarted(stored)) ? stored.branch : branchFor(id, wanted);
    const terms = { spec, branch, priority: wanted.priority, base: baseIds.get(wanted.pin) ?? 0 };
    if (!stored) {
      tasks.insert(
        store,
        newTask({ plan: id, shortId: wanted.id, issue: wanted.issue, position, rank, ...terms }, now),
      );
      added.push(wanted.id);
    } else if (
      isLeft(task) ||
      (task.differences.length === 0 && isAsStored([stored.spec, stored.priority], [spec, wanted.priority]))
    ) {
      if (stored.position !== position || stored.rank !== rank) tasks.update(store, task.id, { position, rank });
    } else {
      tasks.update(store, task.id, { position, rank, ...terms });
      syncReplicas(store, { ...stored, ...terms });
      changed.push(wanted.id);
      if (!isDeepStrictEqual(stored.spec.settings.taskBudget, spec.settings.taskBudget))
        takeUpBudget(store, stored, task.id === edited);
      if (task.id !== edited) takeUpEdit(store, { ...stored, ...terms }, task);
    }
  }
  if (loaded.issues) wireIssues(store, id, loaded.issues, edited);
  for (const task of comparison.listed) {
    if (task.wanted.pr !== null) wireNamedPull(store, task.id, task.wanted.pr);
    const placement = placements.get(task.id);
    if (placement && !isLeft(task) && !keepsParent(task))
      wireTask(store, task, placement, comparison.edges.get(task.id));
    else if (loaded.issues) refreshReadiness(store, tasks.get(store, task.id));
  }
  dropUnusedBases(store, id);

  const head = headOf(loaded);
  const isNew =
    said.length + added.length + changed.length > 0 ||
    (["title", "brief", "maxParallel"] as const).some((key) => plan[key] !== head[key]);
  const raisedBudget = isDeepStrictEqual(plan.budget, head.budget) ? plan.raisedBudget : null;
  plans.update(store, id, { ...head, raisedBudget, revision: plan.revision + Number(isNew) });
  if (!isNew || plan.revision === 0) return [];
  const parts = [
    added.length > 0 ? ` Added ${listOf(added)}.` : "",
    changed.length > 0 ? ` Changed ${listOf(changed)}.` : "",
  ];
  return [`This is revision ${plan.revision + 1} of ${id}.${parts.join("")}`, ...said];
}

/** An edit to a task that was blocked before its first attempt, as by its `setup`, is taken as the fix. */
function takeUpEdit(store: Store, task: Task, { differences }: Compared): void {
  if (hasStarted(task) || task.status === "archived") return;
  if (task.parent !== null && changesFooting(differences)) {
    const after = startTaskOver(store, task, "The plan gives it another parent.");
    if (task.status === "cancelled") moveTask(store, after, { status: "cancelled" });
  } else if (task.block?.cause.kind === "setup")
    moveTask(store, task, retried(task), "The plan has changed, so it is tried again.");
}

function describeRemovals(removed: readonly Task[], { dependents }: Comparison, { issues }: LoadedPlan): string[] {
  if (removed.length === 0) return [];
  const after = [...new Set(removed.flatMap(({ id }) => dependents.get(id) ?? []))];
  const them = removed.length > 1 ? "them" : "it";
  const effect =
    after.length > 0
      ? `${listOf(after, 10)} will ${issues ? `have ${them} as a gate, if the issues still say so` : `go on without ${them}`}`
      : `No task came after ${them}`;
  return [`Removed ${namesOf(removed, 10)}. ${effect}.`];
}

/** The file's word is now the newer one. If the budget is still spent, the task is blocked again as it would start. */
function takeUpBudget(store: Store, task: Task, isRetried: boolean): void {
  tasks.update(store, task.id, { raisedBudget: null });
  if (task.block?.cause.kind === "budget" && !isRetried)
    moveTask(store, task, retried(task), "Its budget has changed.");
  for (const replica of openReplicasOf(store, task)) takeUpBudget(store, replica, isRetried);
}
