import { blocked } from "../../core/decide.ts";
import { passingVerdict } from "../../core/evidence.ts";
import type { Task } from "../../core/task.ts";
import { deliveryOf } from "../../store/deliveries.ts";
import { currentEvidence, evidence } from "../../store/evidence.ts";
import { bases } from "../../store/plans.ts";
import { tasks } from "../../store/tasks.ts";
import { moveTask } from "../../store/transitions.ts";
import { type Controller, siteOf } from "../controller.ts";
import { publishTask } from "../forge/publish.ts";
import { unchanged } from "../launching.ts";
import { findForgeCommits, findOwnCommits } from "../stack/adopt.ts";
import { branchTaken, copyToUser } from "../stack/copy.ts";
import { stillDue } from "../stack/footing.ts";
import { applyMove } from "../stack/move.ts";

/** Hands over a task that nothing stands against, or that was accepted. */
export async function deliver(controller: Controller, task: Task): Promise<void> {
  const { store } = controller;
  const site = siteOf(controller, task.base);
  const isSingle = site.base.forge?.pullRequests === "single";
  const adoption =
    (task.copied === null ? undefined : await findOwnCommits(controller, site, task)) ??
    (isSingle ? await findForgeCommits(controller, site, task) : undefined);
  if (adoption) {
    return store.write(() => {
      const now = unchanged(store, task);
      if (now) applyMove(store, now, adoption);
    });
  }
  const result = await copyToUser(controller, site, task);
  const moved =
    result.outcome === "clash" && result.clash.moved && task.copied !== null ? result.clash.commit : undefined;
  // A person's commit may have come at this very moment.
  if (moved && (await findOwnCommits(controller, site, task))) return;
  const verdict = store.write(() => {
    if (result.outcome === "copied") tasks.update(store, task.id, { copied: task.head });
    const now = stillDue(store, task);
    const found = now && currentEvidence(store, now);
    if (!now || !found) return undefined;
    // It has no commit that the head or the base lacks, so it may be moved.
    if (moved) return void tasks.update(store, task.id, { copied: moved });
    if (result.outcome === "clash") return void moveTask(store, now, blocked(now, branchTaken(site, result.clash)));
    const verdict = found.verdict === "pending" ? passingVerdict(found.jobs) : found.verdict;
    evidence.update(store, found.id, { verdict });
    return verdict;
  });
  const isPublished = site.base.forge?.pullRequests === "each";
  if (!verdict || (isPublished && !(await publishTask(controller, task)))) return;
  store.write(() => {
    const now = stillDue(store, task);
    // The plan may have begun to publish meanwhile.
    if (!now || (!isPublished && bases.get(store, now.base).forge?.pullRequests === "each")) return;
    const { url } = (isPublished && deliveryOf(store, now)) || {};
    const where =
      result.outcome === "copied" ? `on ${now.branch}` : `but ${now.branch} is checked out, and was not moved`;
    moveTask(store, now, { status: "delivered", interruptions: 0 }, `${verdict}, ${url ? `in ${url}` : where}`);
  });
}
