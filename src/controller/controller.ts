import { existsSync } from "node:fs";
import { join } from "node:path";
import type { AgentFacts } from "../core/machine.ts";
import type { Base, Environment, Project } from "../core/plan.ts";
import { agentOf, type Task } from "../core/task.ts";
import { tipOfBase } from "../git/base-branch.ts";
import { Git } from "../git/git.ts";
import { baseRef, type Source } from "../git/mirror.ts";
import { bases } from "../store/plans.ts";
import { projects } from "../store/projects.ts";
import type { Store } from "../store/store.ts";
import { effect } from "../system/effect.ts";
import type { Home } from "../system/home.ts";
import type { Environments } from "./environments.ts";
import type { Forges } from "./forge/forges.ts";
import type { Hosts } from "./hosts.ts";
import type { Machines } from "./machines/machines.ts";
import type { Maintenance } from "./maintenance.ts";

/** What every effect works with. */
export interface Controller {
  home: Home;
  store: Store;
  machines: Machines;
  hosts: Hosts;
  environments: Environments;
  forges: Forges;
  maintenance: Maintenance;
}

/** A base, with the repositories that work on it moves between. */
export interface Site {
  base: Base;
  project: Project;
  source: Source;
  mirror: Git;
  /** The user's. */
  repository: Git;
}

export function siteOf({ home, store, environments }: Controller, baseId: number): Site {
  const base = bases.get(store, baseId);
  const project = projects.get(store, base.project);
  // Finished work can be collected and delivered even when the plan's environment is lost.
  const env = environments.of(base.plan) ?? (process.env as Environment);
  return {
    base,
    project,
    source: { checkout: existsSync(base.checkout) ? base.checkout : project.root, gitDir: project.gitDir },
    mirror: Git.atGitDir(home.mirror(project), env),
    repository: Git.atGitDir(project.gitDir, env),
  };
}

/** Where the base's branch is now, with that commit in the mirror. */
export async function fetchBaseTip({ maintenance }: Controller, site: Site): ReturnType<typeof tipOfBase> {
  const { project, repository, mirror, base } = site;
  const tip = await tipOfBase(repository, base);
  if (tip && !existsSync(join(mirror.cwd, baseRef(tip.commit))))
    await maintenance.run(project, () =>
      effect("mirror.base", () => mirror.fetch(repository.cwd, [`+${tip.commit}:${baseRef(tip.commit)}`])),
    );
  return tip;
}

/** What is known about a task's agent on a machine. Undefined until a joined one has been asked. */
export function agentFactsOn(
  { machines, environments }: Controller,
  machine: string,
  task: Task,
): AgentFacts | undefined {
  return machines.get(machine).agentFacts(agentOf(task), task.spec.settings, environments.of(task.plan) ?? {});
}

/** The account that the task's turn runs on there. A command has none. */
export function accountOn(controller: Controller, machine: string, task: Task): string | undefined {
  return agentOf(task).kind === "command" ? undefined : agentFactsOn(controller, machine, task)?.account;
}
