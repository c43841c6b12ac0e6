import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { PlanDefinition, SettingFlags, TaskDefinition } from "../../core/definition.ts";
import { TowlineError } from "../../core/errors.ts";
import type { GateSight } from "../../core/gate.ts";
import { shellWord } from "../../core/text.ts";
import type { Reading } from "../../core/work.ts";
import { fileAt } from "../../git/history.ts";
import { currentBranch, defaultBase, findRepository, type Repository } from "../../git/repository.ts";
import { type ProjectSource, readPlan, type SourceFile } from "../../intake/read-plan.ts";
import { isTaskBranch } from "../../store/deliveries.ts";
import { planNamed } from "../../store/plans.ts";
import { findProject } from "../../store/projects.ts";
import type { Context } from "../context.ts";
import { openLink, requireLink } from "../forge.ts";
import { refuseIfMoved } from "../moved.ts";
import { installedAgents } from "./agents.ts";
import { type Pin, pinBase } from "./bases.ts";
import { pinRemoteBase, withPublishing } from "./remote-base.ts";

export const SETTINGS_FILE = "towline.yaml";

export interface PinnedTask extends TaskDefinition {
  pin: Pin;
}

/** What a plan that is made from issues has besides. */
export interface LoadedIssues extends Omit<Reading, "id" | "added"> {
  /** What the forge and git show of each gate, by its key. */
  sights: ReadonlyMap<string, GateSight>;
  /** The stored plan that it was compared with, and the tasks that stay as they were. */
  resumes: string | null;
  kept: ReadonlySet<string>;
}

/** A plan's file or issues, read and checked against the repositories that it works on. */
export interface LoadedPlan extends Omit<PlanDefinition, "tasks"> {
  file: string;
  selector: string | null;
  issues: LoadedIssues | null;
  flags: SettingFlags;
  repository: Repository;
  tasks: PinnedTask[];
  pins: Pin[];
}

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

/** Flags that an earlier run of the plan was given still hold, unless they are given anew. */
export async function loadPlan(
  context: Context,
  repository: Repository,
  file: string,
  given: SettingFlags,
  options: { dryRun?: boolean } = {},
): Promise<LoadedPlan> {
  const repositories = new Map<string, Repository>();
  const sourceOf = async (found: Repository): Promise<ProjectSource> => {
    repositories.set(found.checkout, found);
    return { root: found.checkout, settings: await projectSettings(context, found) };
  };
  const request = {
    file,
    cwd: context.cwd,
    homeSettingsFile: context.home.settings,
    project: await sourceOf(repository),
    installed: installedAgents(context.environment([repository.checkout])).map(({ kind }) => kind),
    async openProject(path: string): Promise<ProjectSource | undefined> {
      const found =
        statSync(path, { throwIfNoEntry: false })?.isDirectory() && (await findRepository(path, context.environment()));
      return found ? sourceOf(found) : undefined;
    },
  };
  const first = await readPlan({ ...request, flags: given });
  const project = findProject(context.store, repository.gitDir);
  const remembered = (project && planNamed(context.store, project.id, first.id)?.flags) ?? {};
  const flags = { ...remembered, ...given };
  const definition = Object.keys(remembered).every((name) => name in given)
    ? first
    : await readPlan({ ...request, flags });

  const named = definition.tasks.find(({ pr }) => pr !== null);
  if (named && !flags.pr) {
    const message = `The task ${named.id} names a pull request, so the plan must be published.`;
    throw new TowlineError("usage", message, `towline run ${shellWord(file)} --pr`);
  }
  const pinFor = async (own: Repository, { forge, settings }: TaskDefinition): Promise<Pin> => {
    if (!flags.pr) return pinBase(own, settings.base);
    const link = withPublishing(await requireLink(own, forge), flags, definition.pullRequests);
    return pinRemoteBase(own, await openLink(context, own, link), settings.base, options);
  };
  const pins = new Map<string, Pin>();
  const asked = new Map<string, Pin>();
  const tasks: PinnedTask[] = [];
  for (const task of definition.tasks) {
    const question = `${task.checkout}\0${task.settings.base}`;
    const found = asked.get(question) ?? (await pinFor(repositories.get(task.checkout) ?? repository, task));
    const key = `${found.repository.gitDir}\0${found.name}`;
    const pin = pins.get(key) ?? found;
    asked.set(question, pin);
    pins.set(key, pin);
    tasks.push({ ...task, pin });
  }
  return { ...definition, file, selector: null, issues: null, flags, repository, tasks, pins: [...pins.values()] };
}
