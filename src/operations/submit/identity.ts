import { TowlineError } from "../../core/errors.ts";
import type { Plan } from "../../core/plan.ts";
import { shellWord } from "../../core/text.ts";
import { planLike, planNamed } from "../../store/plans.ts";
import { findProject, projects } from "../../store/projects.ts";
import type { Store } from "../../store/store.ts";
import type { LoadedPlan } from "./load.ts";

export function storedPlan(store: Store, { repository, id }: LoadedPlan): Plan | undefined {
  const project = findProject(store, repository.gitDir);
  return project && planNamed(store, project.id, id);
}

/** Ids are shared by the whole home, and many projects have a `plan.yaml`: such a plan gets its project's name too. */
export function planIdFor(store: Store, loaded: LoadedPlan): string {
  const stored = storedPlan(store, loaded);
  const rival = planLike(store, loaded.id);
  if (stored || !rival) return stored?.id ?? loaded.id;
  const stem = `${loaded.id}-${loaded.repository.name.replaceAll(".", "-")}`;
  let spare = stem;
  for (let number = 2; planLike(store, spare); number++) spare = `${stem}-${number}`;
  if (loaded.idIsDefault) return spare;
  const message = `The id "${rival.id}" belongs to another plan, in ${projects.get(store, rival.project).root}.`;
  throw new TowlineError("plan_id_taken", message, `towline run ${shellWord(loaded.file)} --id ${spare}`);
}
