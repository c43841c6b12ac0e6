import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { TowlineError } from "../core/errors.ts";
import type { Project } from "../core/plan.ts";
import { shellWord } from "../core/text.ts";
import type { Repository } from "../git/repository.ts";
import { bases } from "../store/plans.ts";
import { findProject, goneProjects, moveProject, projects } from "../store/projects.ts";
import { isInside, realPath } from "../system/home.ts";
import type { Context } from "./context.ts";
import type { Outcome } from "./operation.ts";

const NEWEST_BASES = "ORDER BY id DESC LIMIT 5";
const STILL_OPEN = "plan IN (SELECT id FROM plans WHERE status NOT IN ('cancelled', 'archived'))";

/** Whether the repository has a commit that the project's plans build on. A worktree has too, and is no project. */
async function resembles(
  { store, home }: Context,
  { git, root }: Repository,
  project: Project,
  plans = "TRUE",
): Promise<boolean> {
  if (isInside(home.root, root)) return false;
  for (const { commit } of bases.all(store, `WHERE project = ? AND ${plans} ${NEWEST_BASES}`, project.id))
    if (await git.commitOf(commit)) return true;
  return false;
}

/** Taken for a new project, a repository that has moved would have its plans run a second time. */
export async function refuseIfMoved(context: Context, repository: Repository): Promise<void> {
  if (findProject(context.store, repository.gitDir)) return;
  for (const project of goneProjects(context.store)) {
    if (!(await resembles(context, repository, project, STILL_OPEN))) continue;
    throw new TowlineError(
      "moved",
      `${repository.root} has the commits of the project that was at ${project.root}, whose plans are still open. Say that it has moved, or cancel those plans.`,
      `cd ${shellWord(repository.root)} && towline init --moved-from ${shellWord(project.root)}`,
    );
  }
}

/** It may be repeated, since the fix of each task that the move has blocked begins with it. */
export async function followMove(
  context: Context,
  repository: Repository,
  given: string,
  { dryRun = false },
): Promise<Outcome> {
  const { store } = context;
  const from = realPath(resolve(context.cwd, given));
  const [project, here] = [projects.first(store, "WHERE root = ?", from), findProject(store, repository.gitDir)];
  const next = "towline report";
  if (here && (!project || project.id === here.id))
    return { message: `The home knows this project at ${here.root} already.`, next };
  if (!project) throw new TowlineError("not_found", `The home knows no project at ${from}.`, "towline plan list");
  const refuse = (why: string): TowlineError => new TowlineError("refused", `The project was not moved: ${why}.`);
  if (existsSync(project.gitDir)) throw refuse(`there is still a repository at ${from}. Work in that, or move it away`);
  if (here) throw refuse(`${here.root} is another project of this home. Run this where the repository is now`);
  if (bases.first(store, "WHERE project = ?", project.id) && !(await resembles(context, repository, project)))
    throw refuse(`${repository.root} is not the repository that its plans build on. Run this where that is now`);
  if (!dryRun) store.write(() => moveProject(store, project, repository));
  return { message: `The project of ${from} ${dryRun ? "would be" : "is now"} at ${repository.root}.`, next };
}
