import { failureOf } from "../core/evidence.ts";
import { explainCause } from "../core/explain.ts";
import type { Launch, Worktree } from "../core/launch.ts";
import { unlessLost } from "../core/machine.ts";
import { startOf } from "../core/stack.ts";
import type { Task } from "../core/task.ts";
import { onMachine } from "../core/whereabouts.ts";
import { copyRef } from "../git/delivery.ts";
import { SNAPSHOT_REF } from "../git/snapshot.ts";
import type { ReleaseWork } from "../host/protocol.ts";
import { meantFor } from "../store/ahead.ts";
import { recordEvent } from "../store/events.ts";
import { hadTurn, lastLaunchesIn, launches } from "../store/launches.ts";
import { openRequests } from "../store/requests.ts";
import type { Store } from "../store/store.ts";
import { tasks } from "../store/tasks.ts";
import { saves, worktrees } from "../store/worktrees.ts";
import { effect } from "../system/effect.ts";
import { type Controller, siteOf } from "./controller.ts";
import { collectRef, isWorthRepeating, launchHost } from "./launching.ts";

/** A worktree that differs from its last save this often in a row has a writer that nothing else showed. */
const MOST_SAVES_IN_A_ROW = 3;

/** Does what is owed to a worktree. A host that finds unsaved work stops there, and another follows once it is saved. */
export async function startRelease(controller: Controller, seen: Worktree): Promise<void> {
  const { store } = controller;
  // Most worktrees hold nothing but this, which spares them a host that only finds that out.
  const collected = (seen.owed === "update" || seen.owed === "tidy") && seen.at ? seen.at : undefined;
  if (collected && collected !== seen.saved) await saveForUser(controller, seen, collected);
  await launchHost(controller, () => {
    const worktree = worktrees.get(store, seen.id);
    const { owed, saved, at } = worktree;
    if (!owed) return undefined;
    const task = tasks.find(store, worktree.task);
    const [branch, start] = task ? [task.branch, startOf(task)] : [];
    const work: ReleaseWork = { kind: "release", saved, collected, remove: owed === "remove" || owed === "tidy" };
    if (task && branch && owed === "tidy") work.only = { branch, head: headFoundIn(store, task) ?? at };
    if (branch && start && owed === "update") work.update = { branch, commit: start };
    return { purpose: "release", worktree, task, work };
  });
}

/** Where the command that archives the task found its worktree. */
function headFoundIn(store: Store, { id, plan }: Task): string | undefined {
  return openRequests(store, plan).flatMap(({ wish }) => (wish.kind === "archive" && wish.heads[id]) || [])[0];
}

export async function concludeRelease(controller: Controller, launch: Launch): Promise<void> {
  const { store } = controller;
  const { unsaved, removed, updated, obstacle, ended, jobs, lapse } = launch.progress;
  const ref = unsaved && (await save(controller, worktrees.get(store, launch.worktree), unsaved).catch(unlessLost));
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
    } else if (removed || (obstacle?.kind === "folder-taken" && task === null))
      worktrees.update(store, id, { removed: true, owed: null, port: null, warning: null });
    else if (updated)
      worktrees.update(store, id, { at: updated, saved: updated, ...(worktree.owed === "update" && { owed: null }) });
    // It is still owed, and is done by the next host, or when its machine is back.
    else if (lapse || unsaved || isWorthRepeating(store, launch)) return;
    // A folder that this home did not make holds none of its work, and is simply left alone. A task keeps its name.
    else if (obstacle?.kind === "folder-taken" && !hadTurn(store, worktree))
      worktrees.update(store, id, { owed: null, at: null });
    else if (obstacle?.kind === "stray")
      keepWorktree(store, worktree, `process ${obstacle.processes[0]?.pid} is in it`);
    else if (obstacle) keepWorktree(store, worktree, explainCause(task ?? plan, obstacle).reason);
    else if (ended !== "done") keepWorktree(store, worktree, "its host ended early");
    else if (worktree.owed === "save" || worktree.owed === "update") worktrees.update(store, id, { owed: null });
  });
}

function savedRef(worktree: Worktree, commit: string): string {
  const task = worktree.task ?? meantFor(worktree);
  return `refs/towline/${task ? `saved/${task}` : `saved-combined/${worktree.plan}`}/${commit.slice(0, 12)}`;
}

function saveForUser(controller: Controller, worktree: Worktree, commit: string): Promise<void> {
  const { project, mirror, repository } = siteOf(controller, worktree.base);
  return controller.maintenance.run(project, () =>
    effect("release.copy", () => copyRef(repository, mirror, commit, savedRef(worktree, commit))),
  );
}

/** Puts a snapshot in the mirror and in the user's repository, and reads both back. */
async function save(controller: Controller, worktree: Worktree, commit: string): Promise<string> {
  const ref = savedRef(worktree, commit);
  if ((await collectRef(controller, worktree, SNAPSHOT_REF, ref)) !== commit) throw new Error("its snapshot changed");
  await saveForUser(controller, worktree, commit);
  return ref;
}

export function keepWorktree(store: Store, { id, plan, task, path, machine, owed }: Worktree, why: string): void {
  const isLastTry = owed === "tidy" || tasks.find(store, task)?.status === "archived";
  worktrees.update(store, id, { warning: why, ...(isLastTry && { owed: null }) });
  recordEvent(store, { plan, task, kind: "warning", text: `${path}${onMachine(machine)} is kept as it is: ${why}` });
}
