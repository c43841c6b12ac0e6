import { dirname, parse } from "node:path";
import type { NativeKind, PlanDefinition, SettingFlags, TaskDefinition } from "../core/definition.ts";
import { listOf } from "../core/text.ts";
import { Faults, quote } from "./faults.ts";
import { idProblem, slug } from "./ids.ts";
import { resolveNeeds } from "./needs.ts";
import { readPlanEntry } from "./plan-entry.ts";
import { parsePlanFile } from "./plan-file.ts";
import { findProjects, type ProjectSource, projectPaths } from "./projects.ts";
import { readHomeFile, readProjectLayer } from "./settings/file.ts";
import { readFlags } from "./settings/flags.ts";
import { leadSettings, planSettings, settle } from "./settings/settle.ts";
import { applyLayers, DEFAULTS, type Settings } from "./settings/table.ts";
import type { TaskEntry } from "./task-entries.ts";

export type { ProjectSource } from "./projects.ts";
export type { SourceFile } from "./source.ts";

export interface PlanRequest {
  /** An absolute path. */
  file: string;
  /** What the file is to hold, for a plan that is checked before it is saved. */
  text?: string;
  /** Faults name a file relative to this, when it is inside. */
  cwd: string;
  flags: SettingFlags;
  /** It need not exist. */
  homeSettingsFile: string;
  /** The project of each task that names none. */
  project: ProjectSource;
  /** Gives undefined when there is no repository at the path. */
  openProject(absolutePath: string): Promise<ProjectSource | undefined>;
  /** The first is the agent where nothing names one, and a reviewer is chosen among them. */
  installed: readonly NativeKind[];
}

/** Reads and checks a plan, and works out each task's settings. Throws `bad_plan` with the faults of every file. */
export async function readPlan(request: PlanRequest): Promise<PlanDefinition> {
  const flags = readFlags(request.flags);
  const faults = new Faults(request.cwd);
  const file = faults.in(request.file);
  const tree = await parsePlanFile(request.file, file, request.text);
  const plan = tree && file.attempt(() => readPlanEntry(tree, file.report));
  if (!plan) throw faults.toError("bad_plan");

  const home = readHomeFile(request.homeSettingsFile, faults).layer;
  const settingsByRoot = new Map<string, Settings>();
  const settingsIn = ({ root, settings: source }: ProjectSource): Settings => {
    const settings =
      settingsByRoot.get(root) ?? applyLayers(DEFAULTS, home, readProjectLayer(source, faults), plan.layer);
    settingsByRoot.set(root, settings);
    return settings;
  };
  const whole = applyLayers(settingsIn(request.project), flags.layer);
  const own = { ...planSettings(whole), lead: leadSettings(whole, request.installed) };

  const folders = [dirname(request.file), request.project.root];
  const written = plan.tasks.flatMap((task) => task.project?.text ?? []);
  const projects = await findProjects(written, folders, (path) => request.openProject(path));
  const projectOf = ({ project }: TaskEntry): ProjectSource => {
    const found = project && projects.get(project.text);
    if (project && !found) {
      const advice = (): string => `Give the path of a checkout. Tried ${listOf(projectPaths(project.text, folders))}.`;
      file.report(project.at, `the project ${quote(project.text)} is not a git repository.`, advice);
    }
    return found ?? request.project;
  };

  const needs = resolveNeeds(plan.tasks, file.report);
  const tasks = plan.tasks.map((task): TaskDefinition => {
    const project = projectOf(task);
    return {
      id: task.id,
      needs: needs.get(task.id) ?? [],
      checkout: project.root,
      priority: task.priority,
      tags: task.tags,
      ticked: task.ticked,
      issue: null,
      gates: [],
      pr: task.pr,
      ...settle(task, settingsIn(project), flags.layer, request.installed),
    };
  });
  if (faults.count > 0) throw faults.toError("bad_plan");

  const givenId = flags.id ?? plan.id;
  const id = givenId ?? idFromPath(request.file);
  const idIsDefault = givenId === undefined;
  return { id, idIsDefault, title: plan.title || id, brief: plan.brief, ...own, tasks };
}

function idFromPath(path: string): string {
  const name = parse(path).name.normalize("NFC");
  return idProblem(name) === undefined ? name : slug(name);
}
