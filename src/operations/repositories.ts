import type { Base, Project } from "../core/plan.ts";
import { shellWord } from "../core/text.ts";
import { Git } from "../git/git.ts";
import { readDiff } from "../git/history.ts";
import { bases } from "../store/plans.ts";
import { projects } from "../store/projects.ts";
import type { Context } from "./context.ts";

export const LARGEST_DIFF = 8 * 1024 * 1024;

/** For reading only. The controller alone changes them. */
export function repositoriesOf(
  context: Context,
  baseId: number,
): { base: Base; project: Project; mirror: Git; repository: Git } {
  const { store, home } = context;
  const base = bases.get(store, baseId);
  const project = projects.get(store, base.project);
  const env = context.environment();
  return {
    base,
    project,
    mirror: Git.atGitDir(home.mirror(project), env),
    repository: Git.atGitDir(project.gitDir, env),
  };
}

/** `rest` is the command that shows all of one that was cut. */
export async function boundedDiff(
  git: Git,
  from: string,
  to: string,
  stat: boolean,
): Promise<{ diff: string; rest: string | null }> {
  const { text, cut } = await readDiff(git, from, to, { stat, limit: LARGEST_DIFF });
  return { diff: text, rest: cut ? `git --git-dir ${shellWord(git.cwd)} diff ${from} ${to}` : null };
}
