import type { Proof } from "../core/landing.ts";
import type { Base, Project } from "../core/plan.ts";
import type { Task } from "../core/task.ts";
import { shellWord } from "../core/text.ts";
import { tipOfBase } from "../git/base-branch.ts";
import { Git } from "../git/git.ts";
import { readDiff } from "../git/history.ts";
import { surveyLandings } from "../git/landing-proof.ts";
import { withScratch } from "../git/scratch.ts";
import { claimantsOf, hasLandedTask } from "../store/landing.ts";
import { bases } from "../store/plans.ts";
import { projects } from "../store/projects.ts";
import type { Context } from "./context.ts";

const LARGEST_DIFF = 8 * 1024 * 1024;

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

/** What git says now of each of a base's tasks that may have landed. It changes nothing. */
async function readLandings(context: Context, baseId: number): Promise<Map<string, Proof>> {
  const { base, mirror, repository } = repositoriesOf(context, baseId);
  const claimants = claimantsOf(context.store, base);
  const tip = claimants.length > 0 ? await tipOfBase(repository, base.name) : undefined;
  if (!tip || (tip.commit === base.first && !hasLandedTask(context.store, base))) return new Map();
  const found = await withScratch(mirror, repository, (git) => surveyLandings(git, tip.commit, claimants));
  return new Map([...found].map(([id, { proof }]) => [id, proof]));
}

/** The tasks as they will be once the controller has looked at their bases. */
export async function withLandings(context: Context, some: readonly Task[]): Promise<Task[]> {
  const proofs = await Promise.all(
    [...new Set(some.map(({ base }) => base))].map((base) => readLandings(context, base)),
  );
  return some.map((task) => {
    const proof = proofs.find((found) => found.has(task.id))?.get(task.id);
    if (!proof || task.status === "archived") return task;
    if (proof.state === "landed") return { ...task, status: "landed", landed: proof.commit, landingDoubt: null };
    const status = task.status === "landed" ? "delivered" : task.status;
    return { ...task, status, landed: null, landingDoubt: proof.state === "absent" ? null : proof.state };
  });
}
