import { publishes } from "../core/delivery.ts";
import type { Plan } from "../core/plan.ts";
import { syncMirror } from "../git/mirror.ts";
import { whyNotPortable } from "../git/portable.ts";
import { unreadiness } from "../git/readiness.ts";
import { basesOf } from "../store/plans.ts";
import { hurryWatch } from "../store/watches.ts";
import { effect } from "../system/effect.ts";
import type { Site } from "./controller.ts";
import { type Controller, siteOf } from "./controller.ts";
import { fetchBase, onForge, warnOfFailure } from "./forge/site.ts";
import { lookAround } from "./stack/look.ts";

/** Takes in what may have changed outside Towline since the plan was last woken. Throws if work on it cannot go well. */
export async function openPlan(controller: Controller, plan: Plan): Promise<void> {
  const { store, forges } = controller;
  for (const base of basesOf(store, plan.id)) {
    if (!base.forge) await openBase(controller, plan, base.id);
    else {
      forges.forgetToken(base.id);
      await onForge(controller, base.id, async (site) => {
        if (publishes(base))
          await fetchBase(controller, site).catch((error: unknown) => goOnWithLast(controller, site, error));
        await openBase(controller, plan, base.id);
      });
      store.write(() => hurryWatch(store, base, { isWoken: true }));
    }
  }
}

/** Local work goes on through an outage, if the commit that it builds on is here. */
async function goOnWithLast(controller: Controller, { base, repository }: Site, error: unknown): Promise<void> {
  if (!(await repository.commitOf(base.commit))) throw error;
  warnOfFailure(controller, base.plan, null, `${base.name} could not be fetched`)(error);
}

async function openBase(controller: Controller, plan: Plan, id: number): Promise<void> {
  const { project, mirror, source, base } = siteOf(controller, id);
  await effect("mirror.sync", () =>
    controller.maintenance.run(project, () => syncMirror(mirror.cwd, source, base.commit, mirror.envWithoutGitDir)),
  );
  const problem = plan.status === "active" ? await unreadiness(mirror, base.commit) : undefined;
  if (problem) throw new Error(problem);
  if (controller.machines.areSeveral) controller.machines.unportable.set(id, await whyNotPortable(mirror, base.commit));
  await lookAround(controller, id);
}
