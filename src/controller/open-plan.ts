import type { Plan } from "../core/plan.ts";
import { syncMirror } from "../git/mirror.ts";
import { unreadiness } from "../git/readiness.ts";
import { basesOf } from "../store/plans.ts";
import { type Controller, siteOf } from "./controller.ts";
import { lookAround } from "./stack/look.ts";

/** Takes in what may have changed outside Towline since the plan was last woken. Throws if work on it cannot go well. */
export async function openPlan(controller: Controller, plan: Plan): Promise<void> {
  for (const { id } of basesOf(controller.store, plan.id)) {
    const { project, mirror, source, base } = siteOf(controller, id);
    const { GIT_DIR: _mirror, ...env } = mirror.env;
    await controller.maintenance.run(project, () => syncMirror(mirror.cwd, source, base.commit, env));
    const problem = plan.status === "active" ? await unreadiness(mirror, base.commit) : undefined;
    if (problem) throw new Error(problem);
    await lookAround(controller, id);
  }
}
