import { existsSync } from "node:fs";
import { TowlineError } from "../../core/errors.ts";
import { listOf, oneLine, plural, shellWord, shortCommit } from "../../core/text.ts";
import {
  defaultBase,
  findRepository,
  lagBehindRemote,
  type Repository,
  type Revision,
  resolveBase,
  uncommittedFiles,
} from "../../git/repository.ts";
import { bases, basesOf } from "../../store/plans.ts";
import { projects, registerProject } from "../../store/projects.ts";
import type { Store } from "../../store/store.ts";
import type { Context } from "../context.ts";

/** A base as it stands now in the user's repository. */
export interface Pin extends Revision {
  repository: Repository;
}

export async function pinBase(repository: Repository, name: string | null): Promise<Pin> {
  const base = await (name === null ? defaultBase(repository) : resolveBase(repository, name));
  if (base) return { ...base, repository };
  const git = `git -C ${shellWord(repository.checkout)}`;
  if (name === null) {
    throw new TowlineError(
      "bad_base",
      `${repository.checkout} has no commit to build on.`,
      `${git} add -A && ${git} commit -m "First commit"`,
    );
  }
  throw new TowlineError(
    "bad_base",
    `The base "${oneLine(name, 120)}" is not a branch, tag or commit in ${repository.checkout}.`,
    `${git} branch --all`,
  );
}

/** A stored plan's bases, at their present commits. One whose name has gone keeps its commit. */
export function repinBases(context: Context, plan: string): Promise<Pin[]> {
  const { store } = context;
  return Promise.all(
    basesOf(store, plan).map(async ({ project, checkout, name, commit }) => {
      const { root, gitDir } = projects.get(store, project);
      const folder = [checkout, root].find((path) => existsSync(path));
      const repository = folder && (await findRepository(folder, context.environment()));
      if (!repository || repository.gitDir !== gitDir) {
        throw new TowlineError(
          "not_a_repository",
          `The project is no longer at ${root}. Move it back, or run the plan under a new --id where it is now.`,
        );
      }
      return { name, commit, ...(await resolveBase(repository, name)), repository };
    }),
  );
}

/** Registers the project and the base if they are new, and gives the base's id. */
export function storeBase(store: Store, plan: string, { repository, name, commit }: Pin): number {
  const { checkout } = repository;
  const project = registerProject(store, repository).id;
  const known = basesOf(store, plan).find((base) => base.project === project && base.name === name);
  if (!known) return bases.insert(store, { plan, project, name, commit, first: commit, checkout, baseline: "none" });
  bases.update(store, known.id, { commit, checkout });
  return known.id;
}

/** Names each base, and warns of what the tasks will not see. `unimportant` files are not worth a warning. */
export async function announceBases(
  { surface }: Context,
  pins: readonly Pin[],
  unimportant: readonly string[] = [],
): Promise<string[]> {
  const warnings: string[] = [];
  const checkouts = new Set<string>();
  for (const pin of pins) {
    const { repository, name, commit } = pin;
    const where = pins.some((other) => other.repository.gitDir !== repository.gitDir) ? ` of ${repository.name}` : "";
    surface.note(`Base${where}: ${name} at ${shortCommit(commit)}`);
    const [files, lag] = await Promise.all([
      checkouts.has(repository.checkout) ? [] : uncommittedFiles(repository),
      lagBehindRemote(repository, pin),
    ]);
    checkouts.add(repository.checkout);
    const unseen = files.filter(
      (file) =>
        file !== "towline.yaml" &&
        file !== ".worktreeinclude" &&
        !unimportant.includes(`${repository.checkout}/${file}`),
    );
    if (unseen.length > 0)
      warnings.push(`The tasks will not see the uncommitted work in your checkout${where}: ${listOf(unseen)}.`);
    if (lag)
      warnings.push(
        `${name}${where} is ${plural(lag.commits, "commit")} behind ${lag.remote}. The tasks will not see that until you pull.`,
      );
  }
  for (const warning of warnings) surface.warn(warning);
  return warnings;
}
