import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { TowlineError } from "../core/errors.ts";
import type { Project } from "../core/plan.ts";
import { listOf, oneLine } from "../core/text.ts";
import { findProject, projects } from "../store/projects.ts";
import { projectsInSight, seesProject } from "../store/sight.ts";
import { realPath } from "../system/home.ts";
import type { Context } from "./context.ts";
import { type Field, text } from "./operation.ts";

export const projectField: Field<string | undefined> = text("Only this project: its name, or a folder in it");

async function projectAt(context: Context, folder: string): Promise<Project | undefined> {
  const atRoot = projects.first(context.store, "WHERE root = ?", folder);
  if (atRoot || !existsSync(folder) || !statSync(folder).isDirectory()) return atRoot;
  const { findRepository } = await import("../git/repository.ts");
  const repository = await findRepository(folder, context.environment());
  return repository && findProject(context.store, repository.gitDir);
}

/** A word that could be a name or a folder is the name. */
export async function findGivenProject(context: Context, given: string): Promise<Project> {
  const { store, identity } = context;
  const [inSight, ...values] = projectsInSight(identity);
  const named = projects.all(store, `WHERE name = ? AND ${inSight} ORDER BY id`, given, ...values);
  if (named.length > 1) {
    const roots = listOf(named.map(({ root }) => root));
    throw new TowlineError("ambiguous", `"${given}" could be ${roots}. Give the folder.`, "towline task list");
  }
  const project = named[0] ?? (await projectAt(context, realPath(resolve(context.cwd, given))));
  if (project && seesProject(store, identity, project.id)) return project;
  const names = projects.all(store, `WHERE ${inSight} ORDER BY name`, ...values).map(({ name }) => name);
  const known = `${identity.role === "user" ? "This home knows" : "You may see"} ${listOf(names, 10) || "none yet"}.`;
  throw new TowlineError("not_found", `There is no project "${oneLine(given, 120)}". ${known}`, "towline plan list");
}
