import { existsSync } from "node:fs";
import { TowlineError } from "../../core/errors.ts";
import { findRepository, resolveBase } from "../../git/repository.ts";
import { basesOf } from "../../store/plans.ts";
import { projects } from "../../store/projects.ts";
import type { Context } from "../context.ts";
import { openLink } from "../forge.ts";
import type { Pin } from "./bases.ts";
import { pinRemoteBase } from "./remote-base.ts";

/** A stored plan's bases, at their present commits. One whose name has gone keeps its commit. */
export function repinBases(context: Context, plan: string): Promise<Pin[]> {
  const { store } = context;
  return Promise.all(
    basesOf(store, plan).map(async ({ project, checkout, name, commit, forge }) => {
      const { root, gitDir } = projects.get(store, project);
      const folder = [checkout, root].find((path) => existsSync(path));
      const repository = folder && (await findRepository(folder, context.environment()));
      if (!repository || repository.gitDir !== gitDir) {
        throw new TowlineError(
          "not_a_repository",
          `The project is no longer at ${root}. Move it back, or run the plan under a new --id where it is now.`,
        );
      }
      if (!forge?.pullRequests) return { name, commit, ...(await resolveBase(repository, name)), repository, forge };
      const pin = await pinRemoteBase(repository, await openLink(context, repository, forge), name);
      return pin.stale ? { ...pin, commit } : pin;
    }),
  );
}
