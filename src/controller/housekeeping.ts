import type { Launch, Worktree } from "../core/launch.ts";
import { LOCAL } from "../core/machine.ts";
import { meantFor } from "../store/ahead.ts";
import { launches, launchesPastKeeping } from "../store/launches.ts";
import { removedSparesAt, sparesPastKeeping, worktrees } from "../store/worktrees.ts";
import { effect } from "../system/effect.ts";
import type { Controller } from "./controller.ts";
import { specOf } from "./launching.ts";

const AT_ONCE = 500;

/** Removes old logs and idle check worktrees, of plans at rest too. */
export async function keepHouse(controller: Controller): Promise<void> {
  const { store, machines } = controller;
  const next = (): Launch[] => {
    const hosted = machines.local.hosts();
    return launchesPastKeeping(store, AT_ONCE).filter(({ id }) => !hosted.includes(id));
  };
  for (let old = next(); old.length > 0; old = next()) {
    for (const { id } of old) await effect("archive.logs", () => machines.local.forget(id));
    store.write(() => {
      for (const { id } of old) launches.update(store, id, { expired: true });
    });
  }
  for (const { id } of sparesPastKeeping(store)) {
    const spare = store.write(() => {
      const worktree = sparesPastKeeping(store).find((each) => each.id === id);
      // These go when their plan next moves: a `teardown` needs its environment, and a task must wait for its folder.
      const needsHost = worktree?.settings.teardown !== null || meantFor(worktree) !== undefined;
      if (worktree)
        worktrees.update(store, id, needsHost ? { owed: "remove" } : { removed: true, owed: null, port: null });
      return needsHost ? undefined : worktree;
    });
    if (spare) await discard(controller, spare);
  }
  // A spare is marked first, so that nothing takes it. A crash may have come before its removal.
  for (const spare of removedSparesAt(store, machines.local.checkWorktrees())) await discard(controller, spare);
}

async function discard(controller: Controller, spare: Worktree): Promise<void> {
  const machine = controller.machines.get(spare.machine);
  const removal = effect("archive.spare", () => machine.discard(specOf(controller, spare)));
  // A joined machine may have gone since it was last heard, and must not keep the controller.
  if (spare.machine === LOCAL) await removal;
  else removal.catch(() => {});
}
