import type { Lock } from "../../core/resource.ts";
import { isHere } from "../../core/whereabouts.ts";
import { launches } from "../../store/launches.ts";
import type { Store } from "../../store/store.ts";
import { worktrees } from "../../store/worktrees.ts";
import { straysIn } from "../../system/process-tree.ts";

/** The resources whose holders have a process on this machine. With no controller, the store does not learn of an end. */
export function stillUsed(store: Store, locks: readonly Lock[]): Set<string> {
  const isRunning = ({ state, launch }: Lock): boolean => {
    const worktree = worktrees.get(store, launches.get(store, launch).worktree);
    // What runs on a joined machine is unknown here, and is not taken for ended.
    return state === "used" && (!isHere(worktree) || straysIn(worktree).length > 0);
  };
  return new Set(locks.filter(isRunning).map(({ id }) => id));
}
