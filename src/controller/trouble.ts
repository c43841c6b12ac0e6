import { messageOf } from "../core/errors.ts";
import { movedProject, staleLock, type Trouble } from "../core/trouble.ts";
import { lockBehind } from "../git/locks.ts";
import { goneProjectIn, projects } from "../store/projects.ts";
import { isInside, realPath } from "../system/home.ts";
import type { Controller } from "./controller.ts";

/** Why a step failed, in the user's terms where the cause is a known one. */
export function troubleOf({ store, home }: Controller, error: unknown): Trouble {
  const message = messageOf(error);
  const gone = goneProjectIn(store, message);
  if (gone) return movedProject(gone.root);
  const named = lockBehind(error);
  const lock = named && realPath(named);
  // Git also passes on what a remote says, which must not choose a file to remove.
  const folders = projects.all(store, "").flatMap((project) => [project.gitDir, home.mirror(project)]);
  return lock && folders.some((folder) => isInside(folder, lock)) ? staleLock(lock) : { message };
}
