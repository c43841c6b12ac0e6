import type { ForgeLink } from "../../core/delivery.ts";
import { isFork, publishes } from "../../core/delivery.ts";
import { TowlineError } from "../../core/errors.ts";
import { listOf, oneLine, plural, shellWord, shortCommit } from "../../core/text.ts";
import {
  defaultBase,
  lagBehindRemote,
  type Repository,
  type Revision,
  resolveBase,
  uncommittedFiles,
} from "../../git/repository.ts";
import { republish } from "../../store/delivery-turns.ts";
import { bases, basesOf } from "../../store/plans.ts";
import { registerProject } from "../../store/projects.ts";
import type { Store } from "../../store/store.ts";
import type { Context } from "../context.ts";

/** A base as it stands now in the user's repository, or on the forge that its work is published to. */
export interface Pin extends Revision {
  repository: Repository;
  forge?: ForgeLink | null;
  /** Why the forge could not say where it is. */
  stale?: string;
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

/** Registers the project and the base if they are new, and gives the base's id. */
export function storeBase(store: Store, plan: string, { repository, name, commit, forge = null }: Pin): number {
  const { checkout } = repository;
  const project = registerProject(store, repository).id;
  const known = basesOf(store, plan).find((base) => base.project === project && base.name === name);
  if (!known)
    return bases.insert(store, { plan, project, name, commit, first: commit, checkout, baseline: "none", forge });
  bases.update(store, known.id, { commit, checkout, forge });
  if (forge?.pullRequests === "each" && !publishes(known)) republish(store, known);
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
    const link = pin.forge?.pullRequests ? pin.forge : undefined;
    const from = link && isFork(link) ? `, from branches in ${link.push.repo}` : "";
    surface.note(
      `Base${where}: ${name} at ${shortCommit(commit)}${link ? ` on ${link.repo}, which gets the pull requests${from}` : ""}`,
    );
    if (pin.stale) warnings.push(`${name}${where} is as it was last fetched: ${pin.stale}`);
    const [files, lag] = await Promise.all([
      checkouts.has(repository.checkout) ? [] : uncommittedFiles(repository),
      link ? undefined : lagBehindRemote(repository, pin),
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
