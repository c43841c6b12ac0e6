import { existsSync } from "node:fs";
import { TowlineError } from "../../core/errors.ts";
import type { Plan } from "../../core/plan.ts";
import { runCommandOf } from "../../core/plan.ts";
import { draftNamed, drafts } from "../../store/drafts.ts";
import { planLike, planNamed } from "../../store/plans.ts";
import { findProject, projects } from "../../store/projects.ts";
import { readings } from "../../store/readings.ts";
import type { Store } from "../../store/store.ts";
import { tasks } from "../../store/tasks.ts";
import { realPath } from "../../system/home.ts";
import type { LoadedPlan } from "./load.ts";

export function storedPlan(store: Store, { repository, id }: LoadedPlan): Plan | undefined {
  const project = findProject(store, repository.gitDir);
  return project && planNamed(store, project.id, id);
}

/** A draft keeps its id for the plan that it is to become. */
export function isIdTaken(store: Store, id: string): boolean {
  return planLike(store, id) !== undefined || drafts.find(store, id) !== undefined;
}

export function spareId(store: Store, stem: string): string {
  let spare = stem;
  for (let number = 2; isIdTaken(store, spare); number++) spare = `${stem}-${number}`;
  return spare;
}

/** Ids are shared by the whole home, and many projects have a `plan.yaml`: such a plan gets its project's name too. */
export function planIdFor(store: Store, loaded: LoadedPlan): string {
  const stored = storedPlan(store, loaded);
  const project = findProject(store, loaded.repository.gitDir);
  const drafted = project && !stored ? draftNamed(store, project.id, loaded.id) : undefined;
  if (drafted) return drafted.id;
  const rival = planLike(store, loaded.id) ?? drafts.find(store, loaded.id);
  if (!rival && !stored) return loaded.id;
  if (stored && !isNamesake(store, stored, loaded)) return stored.id;
  const stem = stored ? loaded.id : `${loaded.id}-${loaded.repository.name.replaceAll(".", "-")}`;
  const spare = spareId(store, stem);
  if (loaded.idIsDefault && !stored) return spare;
  const owner = (stored && (stored.selector ?? stored.file)) ?? (rival && projects.get(store, rival.project).root);
  const message = `The id "${loaded.id}" belongs to another plan, from ${owner}.`;
  throw new TowlineError("plan_id_taken", message, `${runCommandOf(loaded)} --id ${spare}`);
}

/** Other issues, or another file of the same name which is still there and shares no task with this one. */
function isNamesake(store: Store, stored: Plan, { file, issues, tasks: wanted, idIsDefault }: LoadedPlan): boolean {
  if (issues || stored.selector)
    return issues?.resumes !== stored.id && (!issues || readings.find(store, stored.id)?.identity !== issues.identity);
  if (!idIsDefault || !existsSync(stored.file) || realPath(stored.file) === realPath(file)) return false;
  return !wanted.some(({ id }) => tasks.find(store, `${stored.id}/${id}`));
}
