import type { Plan } from "../core/plan.ts";
import { isDelivered, type Task } from "../core/task.ts";
import { holdsWork } from "../git/history.ts";
import { syncMirror } from "../git/mirror.ts";
import { unreadiness } from "../git/readiness.ts";
import { edgesFrom } from "../store/edges.ts";
import { basesOf } from "../store/plans.ts";
import { moveTask, tasks, tasksAwaitingBase } from "../store/tasks.ts";
import { type Controller, type Site, siteOf } from "./controller.ts";
import { catchUpBranches } from "./deliver.ts";
import { unchanged } from "./launching.ts";

const syncs = new Map<string, Promise<unknown>>();

/** Plans of one project share its mirror, and take turns to bring it up to date. */
function sync({ mirror, source, base }: Site): Promise<void> {
  const { GIT_DIR: _mirror, ...env } = mirror.env;
  const turn = Promise.resolve(syncs.get(mirror.cwd)).then(() => syncMirror(mirror.cwd, source, base.commit, env));
  syncs.set(
    mirror.cwd,
    turn.catch(() => {}),
  );
  return turn;
}

/** Takes in what may have changed outside Towline since the plan was last woken. Throws if work on it cannot go well. */
export async function openPlan(controller: Controller, plan: Plan): Promise<void> {
  const { store } = controller;
  for (const { id } of basesOf(store, plan.id)) {
    const site = siteOf(controller, id);
    await sync(site);
    const problem = await unreadiness(site.mirror, site.base.commit);
    if (problem) throw new Error(problem);
    await catchUpBranches(controller, site);
  }
  for (const task of tasksAwaitingBase(store, plan.id)) {
    if (!(await baseHoldsNeeds(controller, task))) continue;
    store.write(() => {
      const now = unchanged(store, task);
      if (now) moveTask(store, now, { status: "waiting", awaitsBase: false });
    });
  }
}

async function baseHoldsNeeds(controller: Controller, task: Task): Promise<boolean> {
  const { store } = controller;
  const { mirror, base } = siteOf(controller, task.base);
  for (const edge of edgesFrom(store, task.id).filter(({ parent }) => parent)) {
    const { head, status } = tasks.get(store, edge.need);
    if (!head || !isDelivered(status) || !(await holdsWork(mirror, base.commit, head))) return false;
  }
  return true;
}
