import { randomBytes } from "node:crypto";
import { unlessLost } from "../../core/machine.ts";
import { untrusted } from "../../core/packet-parts.ts";
import type { Task } from "../../core/task.ts";
import { listOf } from "../../core/text.ts";
import { changesBetween } from "../../git/history.ts";
import { mergeOf } from "../../git/join.ts";
import { merge } from "../../git/merge.ts";
import { DRAFT_REF } from "../../git/snapshot.ts";
import {
  dueTips,
  noteTouches,
  recordCollision,
  type Tip,
  tips,
  tipsBeside,
  touchedBy,
} from "../../store/collisions.ts";
import { recordEvent } from "../../store/events.ts";
import { currentCommits } from "../../store/landing.ts";
import { openLaunchOf } from "../../store/launches.ts";
import { queueMessage } from "../../store/messages.ts";
import type { Store } from "../../store/store.ts";
import { tasks } from "../../store/tasks.ts";
import { worktreeOf } from "../../store/worktrees.ts";
import { type Controller, siteOf } from "../controller.ts";
import { collectRef } from "../launching.ts";

/** A file that every task changes must not cost a merge for every pair. The combination finds the rest. */
const MOST_SIBLINGS = 20;

/** Tries each tip that has moved against its siblings'. */
export async function predictCollisions(controller: Controller, plan: string): Promise<void> {
  for (const tip of dueTips(controller.store, plan))
    await (tip.due === "collect" ? collectDraft : compare)(controller, tip);
}

function settle(store: Store, { id, commit }: Tip, act = (): void => tips.update(store, id, { due: null })): void {
  store.write(() => tips.find(store, id)?.commit === commit && act());
}

async function collectDraft(controller: Controller, tip: Tip): Promise<void> {
  const { store } = controller;
  const task = tasks.get(store, tip.id);
  const { mirror } = siteOf(controller, task.base);
  const worktree = worktreeOf(store, task);
  const draft =
    worktree && (await collectRef(controller, worktree, DRAFT_REF, `refs/towline/drafts/${task.id}`).catch(unlessLost));
  if (!draft || !task.parent) return settle(store, tip);
  const { paths } = await changesBetween(mirror, task.parent, draft);
  settle(store, tip, () => noteTouches(store, task, draft, paths));
}

async function compare(controller: Controller, tip: Tip): Promise<void> {
  const { store } = controller;
  const { mirror, base } = siteOf(controller, tip.base);
  const current = currentCommits(store, base);
  for (const other of tipsBeside(store, tip.id, MOST_SIBLINGS).filter(({ due }) => due !== "collect")) {
    const { conflicts } = await merge(mirror, await mergeOf(mirror, tip.commit, other.commit, current));
    // What their parents conflict in is not these two's to hear of.
    const files = touchedBy(store, other.id, touchedBy(store, tip.id, conflicts));
    if (files.length > 0)
      store.write(() => announce(store, tasks.get(store, tip.id), tasks.get(store, other.id), files));
  }
  settle(store, tip);
}

function announce(store: Store, one: Task, other: Task, files: string[]): void {
  recordCollision(store, one.id, other.id, files);
  const text = `${one.shortId} and ${other.shortId} will conflict in ${listOf(files)}`;
  recordEvent(store, { plan: one.plan, task: null, kind: "warning", text });
  tell(store, one, other, files);
  tell(store, other, one, files);
}

function tell(store: Store, task: Task, other: Task, files: string[]): void {
  const launch = openLaunchOf(store, task.id);
  if (launch?.purpose !== "attempt" || launch.progress.turn) return;
  const text = [
    `The task ${other.id} (${other.spec.contract.title}) is changing the same lines as you, in:`,
    untrusted("file names", listOf(files, 20)),
    "Keep your changes there as small as the task allows. Do not wait for it, and do not merge it.",
  ].join("\n\n");
  const note = launch.account ? null : "Its agent is a command, which cannot be told while it runs.";
  queueMessage(store, task, { id: `n-${randomBytes(4).toString("hex")}`, text, mode: "notice", expiresAt: null, note });
}
