import type { Proof } from "../../core/landing.ts";
import { mayMove } from "../../core/stack.ts";
import { isClosed, isWorkDone, type Task, type TaskChange } from "../../core/task.ts";
import { shortCommit } from "../../core/text.ts";
import { surveyLandings } from "../../git/landing-survey.ts";
import { claimantsOf, hasLandedTask } from "../../store/landing.ts";
import { bases } from "../../store/plans.ts";
import { markLanded, redirectTask } from "../../store/redirect.ts";
import type { Store } from "../../store/store.ts";
import { inLandingOrder, tasks, tasksOfPlan } from "../../store/tasks.ts";
import { moveTask } from "../../store/transitions.ts";
import { type Controller, fetchBaseTip, type Site, siteOf } from "../controller.ts";
import { findOwnCommits } from "./adopt.ts";
import { catchUpBranches } from "./copy.ts";
import { applyMove } from "./move.ts";

/** Takes in what a person has done in their repository: commits to the tasks' branches, and merges into the base. */
export async function lookAround(controller: Controller, baseId: number): Promise<void> {
  await takeInCommits(controller, siteOf(controller, baseId));
  await takeInLandings(controller, siteOf(controller, baseId));
  await catchUpBranches(controller, siteOf(controller, baseId));
}

/** Whether a person's commit to it replaces what is being verified, or has been. */
function isAtRest(task: Task): boolean {
  return isWorkDone(task) && !isClosed(task.status) && mayMove(task) && task.block?.cause.kind !== "opened";
}

async function takeInCommits(controller: Controller, site: Site): Promise<void> {
  const { store } = controller;
  const resting = tasksOfPlan(store, site.base.plan).filter(
    (task) => task.base === site.base.id && task.head && isAtRest(task),
  );
  for (const { id } of inLandingOrder(store, resting)) {
    const seen = tasks.get(store, id);
    const move = isAtRest(seen) ? await findOwnCommits(controller, site, seen) : undefined;
    if (!move) continue;
    store.write(() => {
      const task = tasks.get(store, id);
      if (task.generation !== seen.generation || task.head !== seen.head || !isAtRest(task)) return;
      const anew = { status: "verifying", next: { kind: "work" }, repairsUsed: 0, interruptions: 0 } as const;
      applyMove(store, redirectTask(store, task, anew, "Its branch has been moved by hand."), move);
    });
  }
}

export async function takeInLandings(controller: Controller, site: Site): Promise<void> {
  const { store } = controller;
  const { base, mirror } = site;
  const tip = (await fetchBaseTip(controller, site))?.commit;
  if (!tip || (tip === base.first && !hasLandedTask(store, base))) return;
  const claimants = claimantsOf(store, base);
  const found = await surveyLandings(mirror, tip, claimants);
  store.write(() => {
    // The last first, so that no task is restacked for a parent that has landed together with it.
    for (const { id, head } of claimants.toReversed()) {
      const [task, look] = [tasks.get(store, id), found.get(id)];
      if (!look || task.head !== head || task.status === "archived" || task.status === "cancelled" || !isWorkDone(task))
        continue;
      tasks.update(store, id, { lookedAt: look.lookedAt });
      if (takeProof(store, task, look.proof, base.name)) bases.update(store, base.id, { commit: tip });
    }
  });
}

/** Says whether the base has gained or lost some of the task's work. */
function takeProof(store: Store, task: Task, proof: Proof, baseName: string): boolean {
  if (proof.state === "landed") {
    if (task.landed === null) markLanded(store, task, proof.commit, baseName);
    else if (task.landed !== proof.commit) moveTask(store, task, { status: "landed", landed: proof.commit });
    return task.landed !== proof.commit;
  }
  if (proof.state === "partly") {
    const change: TaskChange = { status: "verifying", parent: proof.head, next: { kind: "work", restack: "base" } };
    redirectTask(
      store,
      task,
      change,
      `its earlier head, ${shortCommit(proof.head)}, is in ${baseName}, so the rest is built on that`,
    );
    return true;
  }
  const landingDoubt = proof.state === "absent" ? null : proof.state;
  if (task.landed === null) {
    tasks.update(store, task.id, { landingDoubt });
    return false;
  }
  // Its evidence stands if it had any, and it is then delivered again at once.
  const change: TaskChange = { status: "waiting", landed: null, landingDoubt, next: { kind: "work", none: true } };
  moveTask(store, task, change, `it is no longer in ${baseName}`);
  return true;
}
