import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative } from "node:path";
import { isInside } from "../system/home.ts";

/** Where a path leads, whether or not its last parts exist yet. Undefined for a link that leads nowhere. */
function destination(path: string): string | undefined {
  try {
    if (lstatSync(path, { throwIfNoEntry: false })) return realpathSync.native(path);
    const folder = destination(dirname(path));
    return folder && join(folder, basename(path));
  } catch {
    return undefined;
  }
}

/** Where an agent's path leads, from the worktree's root. Undefined when it leads out, or nowhere. */
export function placeIn(worktree: string, path: string): string | undefined {
  // Joining the two would take out a `..` before the link in front of it was followed.
  const target = destination(isAbsolute(path) ? path : `${worktree}/${path}`);
  const root = destination(worktree);
  return target !== undefined && root !== undefined && isInside(root, target) ? relative(root, target) : undefined;
}

export function leadsInto(worktree: string, path: string): boolean {
  return placeIn(worktree, path) !== undefined;
}
