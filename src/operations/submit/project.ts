import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { SettingFlags } from "../../core/definition.ts";
import { TowlineError } from "../../core/errors.ts";
import type { Plan } from "../../core/plan.ts";
import { fileAt } from "../../git/history.ts";
import { currentBranch, defaultBase, findRepository, type Repository } from "../../git/repository.ts";
import type { IssueSources } from "../../intake/issue-plan.ts";
import type { SourceFile } from "../../intake/read-plan.ts";
import { isTaskBranch } from "../../store/deliveries.ts";
import { findProject, projects } from "../../store/projects.ts";
import type { Context } from "../context.ts";
import { refuseIfMoved } from "../moved.ts";
import { installedAgents } from "./agents.ts";

export const SETTINGS_FILE = "towline.yaml";

export async function requireRepository(context: Context, folder: string): Promise<Repository> {
  const repository = await repositoryAt(context, folder);
  await refuseIfMoved(context, repository);
  return repository;
}

export async function repositoryAt(context: Context, folder: string): Promise<Repository> {
  const repository = existsSync(folder) && (await findRepository(folder, context.environment()));
  if (repository) return repository;
  throw new TowlineError(
    "not_a_repository",
    `${folder} is not in a git repository. Go to your project's folder, or make this one a repository.`,
    "git init",
  );
}

export function repositoryOf(context: Context, { checkout, project }: Plan): Promise<Repository> {
  return requireRepository(context, checkout).catch(() =>
    requireRepository(context, projects.get(context.store, project).root),
  );
}

/**
 * The checkout's file, unless a task's branch is checked out: settings hold commands, and that branch
 * is an agent's word.
 */
export async function projectSettings({ store }: Context, repository: Repository): Promise<SourceFile | undefined> {
  const path = join(repository.checkout, SETTINGS_FILE);
  const [branch = "", project] = [await currentBranch(repository), findProject(store, repository.gitDir)];
  if (branch.startsWith("towline/") || (project && isTaskBranch(store, project.id, branch))) {
    const base = await defaultBase(repository);
    const text = base && base.name !== "HEAD" ? await fileAt(repository.git, base.commit, SETTINGS_FILE) : undefined;
    if (text !== undefined) return { path, bytes: Buffer.from(text) };
    if ((await fileAt(repository.git, "HEAD", SETTINGS_FILE)) !== undefined) return undefined;
  }
  return statSync(path, { throwIfNoEntry: false })?.isFile() ? { path, bytes: readFileSync(path) } : undefined;
}

/** Where the settings come from, for a plan or a seat in this repository. */
export async function sourcesFor(context: Context, repository: Repository, flags: SettingFlags): Promise<IssueSources> {
  return {
    cwd: context.cwd,
    flags,
    homeSettingsFile: context.home.settings,
    project: { root: repository.checkout, settings: await projectSettings(context, repository) },
    installed: installedAgents(context.environment([repository.checkout])).map(({ kind }) => kind),
  };
}
