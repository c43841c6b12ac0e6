import type { Launch } from "../core/launch.ts";
import { launches, launchesPastKeeping } from "../store/launches.ts";
import { sparesPastKeeping, worktrees } from "../store/worktrees.ts";
import type { Controller } from "./controller.ts";
import { specOf } from "./launching.ts";

const AT_ONCE = 500;

/** Removes old logs and idle check worktrees, of plans at rest too. */
export async function keepHouse(controller: Controller): Promise<void> {
  const { store, machine } = controller;
  const next = (): Launch[] => {
    const hosted = machine.hosts();
    return launchesPastKeeping(store, AT_ONCE).filter(({ id }) => !hosted.includes(id));
  };
  for (let old = next(); old.length > 0; old = next()) {
    for (const { id } of old) await machine.forget(id);
    store.write(() => {
      for (const { id } of old) launches.update(store, id, { expired: true });
    });
  }
  for (const { id } of sparesPastKeeping(store)) {
    const spare = store.write(() => {
      const worktree = sparesPastKeeping(store).find((each) => each.id === id);
      // A `teardown` needs a host and the plan's environment, so that worktree goes when its plan next moves.
      const needsHost = worktree?.settings.teardown !== null;
      if (worktree)
        worktrees.update(store, id, needsHost ? { owed: "remove" } : { removed: true, owed: null, port: null });
      return needsHost ? undefined : worktree;
    });
    if (spare) await machine.discard(specOf(controller, spare));
  }
}
