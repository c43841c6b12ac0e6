import { failureOf } from "../core/attempt.ts";
import { explainCause } from "../core/explain.ts";
import type { Launch, Worktree } from "../core/launch.ts";
import { copyRef } from "../git/delivery.ts";
import { SNAPSHOT_REF } from "../git/snapshot.ts";
import { recordEvent } from "../store/events.ts";
import { hadTurn, lastLaunchesIn, launches } from "../store/launches.ts";
import type { Store } from "../store/store.ts";
import { tasks } from "../store/tasks.ts";
import { saves, worktrees } from "../store/worktrees.ts";
import { type Controller, siteOf } from "./controller.ts";
import { launchHost } from "./launching.ts";

/** A worktree that differs from its last save this often in a row has a writer that nothing else showed. */
const MOST_SAVES_IN_A_ROW = 3;

/** Does what is owed to a worktree. A host that finds unsaved work stops there, and another follows once it is saved. */
export function startRelease(controller: Controller, { id }: Worktree): Promise<void> {
  const { store } = controller;
  return launchHost(controller, () => {
    const worktree = worktrees.get(store, id);
    if (!worktree.owed) return undefined;
    const work = { kind: "release", saved: worktree.saved, remove: worktree.owed === "remove" } as const;
    return { purpose: "release", worktree, task: tasks.find(store, worktree.task), work };
  });
}

export async function concludeRelease(controller: Controller, launch: Launch): Promise<void> {
  const { store } = controller;
  const { unsaved, removed, obstacle, ended, jobs } = launch.progress;
  const ref = unsaved && (await save(controller, worktrees.get(store, launch.worktree), unsaved));
  store.write(() => {
    launches.update(store, launch.id, { open: false });
    const worktree = worktrees.get(store, launch.worktree);
    const { id, plan, task } = worktree;
    for (const { problem, log } of jobs.filter((job) => job.problem && !failureOf(job))) {
      recordEvent(store, { plan, task, kind: "warning", text: `teardown ${problem}; see ${log}` });
    }
    if (unsaved && ref) {
      saves.insert(store, { worktree: id, ref, commit: unsaved, at: store.now() });
      worktrees.update(store, id, { saved: unsaved });
      recordEvent(store, { plan, task, kind: "note", text: `its work is saved as ${ref}` });
      const last = lastLaunchesIn(store, task ?? "", id, MOST_SAVES_IN_A_ROW).filter(
        ({ progress }) => progress.unsaved,
      );
      if (last.length === MOST_SAVES_IN_A_ROW) keepWorktree(store, worktree, "its files keep changing");
    } else if (removed) worktrees.update(store, id, { removed: true, owed: null, port: null });
    // A folder that this home did not make holds none of its work, and is simply left alone.
    else if (obstacle?.kind === "folder-taken" && !hadTurn(store, worktree))
      worktrees.update(store, id, { owed: null });
    else if (obstacle?.kind === "stray")
      keepWorktree(store, worktree, `process ${obstacle.processes[0]?.pid} is in it`);
    else if (obstacle) keepWorktree(store, worktree, explainCause(task ?? plan, obstacle).reason);
    else if (ended !== "done") keepWorktree(store, worktree, "its host ended early");
    else if (worktree.owed === "save") worktrees.update(store, id, { owed: null });
  });
}

/** Puts a snapshot in the mirror and in the user's repository, and reads both back. */
async function save(controller: Controller, worktree: Worktree, commit: string): Promise<string> {
  const { mirror, repository } = siteOf(controller, worktree.base);
  const ref = `refs/towline/saved/${worktree.task}/${commit.slice(0, 12)}`;
  if ((await controller.machine.collect(worktree, SNAPSHOT_REF, mirror, ref)) !== commit)
    throw new Error("its snapshot changed");
  await copyRef(repository, mirror, commit, ref);
  return ref;
}

export function keepWorktree(store: Store, { id, plan, task, path }: Worktree, why: string): void {
  worktrees.update(store, id, { warning: why });
  recordEvent(store, { plan, task, kind: "warning", text: `${path} is kept as it is: ${why}` });
}
