import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../core/errors.ts";
import type { Project } from "../core/plan.ts";
import { listOf, shellWord } from "../core/text.ts";
import { Git } from "../git/git.ts";
import { type OwnRef, ownRefs, removeRefs } from "../git/own-refs.ts";
import { findRepository } from "../git/repository.ts";
import { copiedBranches, openPlansIn } from "../store/footprint.ts";
import { projects } from "../store/projects.ts";
import type { Context } from "./context.ts";
import { filesWithAdditions } from "./operator/install.ts";
import { SETTINGS_FILE } from "./submit/project.ts";

/** A ref or a file that Towline has put in a repository. */
export interface Trace {
  name: string;
  /** Null for what is removed, or under `--dry-run` would be. */
  keptBecause: string | null;
  /** Removes it all the same. */
  command: string | null;
}

export interface Footprint {
  root: string;
  traces: Trace[];
  /** Why nothing was removed there. */
  obstacle: { reason: string; fix: string | null } | null;
}

export interface Uninstall {
  dryRun: boolean;
  repositories: Footprint[];
  home: string;
}

/** Without an `id`, the home does not know it. */
type Place = Pick<Project, "root" | "gitDir"> & { id?: number };

function traceOf({ ref, commit, isCheckedOut, isContained }: OwnRef, root: string): Trace {
  if (isCheckedOut) return { name: ref, keptBecause: "it is checked out", command: null };
  if (isContained) return { name: ref, keptBecause: null, command: null };
  const command = `git -C ${shellWord(root)} update-ref -d ${shellWord(ref)} ${commit}`;
  return { name: ref, keptBecause: "its commits are in none of your own branches or tags", command };
}

/** What `init` wrote is the user's from then on, and may have been edited or committed. */
function filesIn(root: string): Trace[] {
  const files = [...(existsSync(join(root, SETTINGS_FILE)) ? [SETTINGS_FILE] : []), ...filesWithAdditions(root)];
  return files.map((name) => ({ name, keptBecause: "it is yours to edit or delete", command: null }));
}

async function clear(context: Context, { id, root, gitDir }: Place, dryRun: boolean): Promise<Footprint> {
  const { store } = context;
  const repository = Git.atGitDir(gitDir, context.environment());
  const refs = await ownRefs(repository, id === undefined ? new Set() : copiedBranches(store, id));
  const open = id === undefined ? [] : openPlansIn(store, id);
  if (open.length > 0) {
    const traces = refs.map(({ ref }) => ({ name: ref, keptBecause: "a plan may still need it", command: null }));
    const reason = `${listOf(open)} ${open.length > 1 ? "are" : "is"} unfinished. Cancelling a plan saves its work here`;
    const fix = open.map((plan) => `towline plan cancel ${plan}`).join(" && ");
    return { root, traces: [...traces, ...filesIn(root)], obstacle: { reason, fix } };
  }
  const safe = refs.filter(({ isContained, isCheckedOut }) => isContained && !isCheckedOut);
  if (!dryRun) await removeRefs(repository, safe);
  return { root, traces: [...refs.map((ref) => traceOf(ref, root)), ...filesIn(root)], obstacle: null };
}

/** Goes through every repository that the home knows, and the current folder's. */
export async function uninstall(context: Context, dryRun: boolean): Promise<Uninstall> {
  const places: Place[] = projects.all(context.store, "ORDER BY id");
  const here = await findRepository(context.cwd, context.environment());
  if (here && !places.some(({ gitDir }) => gitDir === here.gitDir)) places.push(here);
  const repositories: Footprint[] = [];
  for (const place of places) {
    const unread = (error: unknown): Footprint => ({
      root: place.root,
      traces: [],
      obstacle: { reason: messageOf(error), fix: null },
    });
    repositories.push(await clear(context, place, dryRun).catch(unread));
  }
  return { dryRun, repositories, home: context.home.root };
}
