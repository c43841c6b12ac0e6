import { statSync } from "node:fs";
import type { PlanDefinition, SettingFlags, TaskDefinition } from "../../core/definition.ts";
import { TowlineError } from "../../core/errors.ts";
import type { GateSight } from "../../core/gate.ts";
import { shellWord } from "../../core/text.ts";
import type { Reading } from "../../core/work.ts";
import { findRepository, type Repository } from "../../git/repository.ts";
import { type ProjectSource, readPlan } from "../../intake/read-plan.ts";
import { planNamed } from "../../store/plans.ts";
import { findProject } from "../../store/projects.ts";
import type { Context } from "../context.ts";
import { openLink, requireLink } from "../forge.ts";
import { type Pin, pinBase } from "./bases.ts";
import { projectSettings, sourcesFor } from "./project.ts";
import { pinRemoteBase, withPublishing } from "./remote-base.ts";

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

/** Flags that an earlier run of the plan was given still hold, unless they are given anew. */
export async function loadPlan(
  context: Context,
  repository: Repository,
  file: string,
  given: SettingFlags,
  options: { dryRun?: boolean } = {},
): Promise<LoadedPlan> {
  const repositories = new Map<string, Repository>();
  const request = {
    ...(await sourcesFor(context, repository, given)),
    file,
    async openProject(path: string): Promise<ProjectSource | undefined> {
      const found =
        statSync(path, { throwIfNoEntry: false })?.isDirectory() && (await findRepository(path, context.environment()));
      if (!found) return undefined;
      repositories.set(found.checkout, found);
      return { root: found.checkout, settings: await projectSettings(context, found) };
    },
  };
  const first = await readPlan(request);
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
