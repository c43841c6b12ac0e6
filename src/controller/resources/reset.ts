import { explainCause } from "../../core/explain.ts";
import { holderOf } from "../../core/explain-resource.ts";
import type { Launch } from "../../core/launch.ts";
import type { Placement } from "../../core/placement.ts";
import { afterFailedReset, type Lock, leavesDoubt, RESET_TRIES, resetOf } from "../../core/resource.ts";
import { listOf, oneLine } from "../../core/text.ts";
import { onMachine } from "../../core/whereabouts.ts";
import { treeOf } from "../../git/history.ts";
import { recordEvent } from "../../store/events.ts";
import { launches } from "../../store/launches.ts";
import { locks, unlock } from "../../store/resources.ts";
import type { Store } from "../../store/store.ts";
import { tasks } from "../../store/tasks.ts";
import { worktrees } from "../../store/worktrees.ts";
import { type Controller, siteOf } from "../controller.ts";
import { endLaunch, launchHost } from "../launching.ts";
import type { Placer } from "../machines/placer.ts";
import type { Step } from "../steps.ts";
import { retireIfTroubled } from "../verify/results.ts";
import { checkWorktree, spotOn } from "../worktrees.ts";

/** A reset runs where the resource was used, unless that machine is lost, and its lease has then ended the use. */
export function placeReset({ store }: Controller, placer: Placer, lock: Lock): Placement {
  const { machine } = launches.get(store, lock.launch);
  const state = placer.stateOf(machine);
  if (state === "live") return { machine };
  if (state === "silent") return { wait: "unknown" };
  if (state === "lost") return placer.find({ task: tasks.get(store, lock.task), agent: null });
  return { refusal: `${machine}, which may still be using it, cannot be reached` };
}

export function resetStep(
  controller: Controller,
  { id, plan }: Lock,
  placement: Exclude<Placement, { wait: string }>,
): Step {
  const { store } = controller;
  const fail = (message: string): void => {
    const lock = locks.find(store, id);
    // With a launch stored, how that ends decides.
    if (lock?.state === "owed") failReset(store, lock, message);
  };
  const run = (): Promise<void> | void =>
    "machine" in placement
      ? startReset(controller, id, placement.machine)
      : store.write(() => fail(`no machine can run its reset: ${placement.refusal}`));
  return { plan, subject: `reset ${id}`, run, fail };
}

/** It runs on the base, since a task's branch may have broken or rewritten the script. */
async function startReset(controller: Controller, name: string, machine: string): Promise<void> {
  const { store } = controller;
  const seen = locks.get(store, name);
  const task = tasks.get(store, seen.task);
  const { base, mirror } = siteOf(controller, task.base);
  const [commit, spot] = await Promise.all([
    // The user may have mended the script since, in a commit that the mirror may not have yet.
    treeOf(mirror, base.commit).then(
      (tree) => (tree ? base.commit : seen.commit),
      () => seen.commit,
    ),
    spotOn(controller, machine, task.spec.settings),
  ]);
  await launchHost(controller, () => {
    const lock = locks.find(store, name);
    if (lock?.state !== "owed") return undefined;
    const command = resetOf(task.spec.settings, name) ?? lock.reset;
    const doubts = lock.doubts
      .map((id) => worktrees.get(store, id))
      .filter((each) => each.machine === machine)
      .map(({ path, name }) => ({ path, name }));
    return {
      purpose: "reset",
      worktree: checkWorktree(controller, task, spot),
      variables: { TOWLINE_RESOURCE: name },
      work: { kind: "reset", commit, command, doubts },
      stored: (resetLaunch) => locks.update(store, name, { state: "resetting", resetLaunch, reset: command }),
    };
  });
}

/** The lock's doubts, with the launch's worktree if a process of it may be left. No other check is to run there. */
export function doubtsAfter(store: Store, { doubts }: Lock, launch: Launch): number[] {
  if (!leavesDoubt(launch)) return doubts;
  const { id, pool, removed } = worktrees.get(store, launch.worktree);
  if (pool !== null && !removed) worktrees.update(store, id, { owed: "remove" });
  return [...new Set([...doubts, id])];
}

function failureOfReset({ plan, machine, progress: { obstacle, ended, jobs } }: Launch): string | undefined {
  if (obstacle?.kind === "stray") {
    const processes = listOf(obstacle.processes.map(({ pid, command }) => `${pid} (${oneLine(command, 40)})`));
    return `process ${processes} in ${obstacle.path}${onMachine(machine)} may still be using it; end that first`;
  }
  if (obstacle) return explainCause(plan, obstacle).reason;
  if (ended !== "done") return "its host ended early";
  const job = jobs.find(({ problem }) => problem !== null);
  return job && `${job.kind} \`${oneLine(job.command, 80)}\` ${job.problem}; see ${job.log}`;
}

export function concludeReset({ store }: Controller, launch: Launch): void {
  store.write(() => {
    endLaunch(store, launch);
    retireIfTroubled(store, launch);
    const lock = locks.first(store, "WHERE resetLaunch = ? AND state = 'resetting'", launch.id);
    if (!lock) return;
    const failure = failureOfReset(launch);
    if (failure !== undefined) {
      locks.update(store, lock.id, { doubts: doubtsAfter(store, lock, launch) });
      return failReset(store, lock, failure);
    }
    unlock(store, lock.id);
    const log = launch.progress.jobs.find(({ kind }) => kind === "reset")?.log;
    const text = `The resource ${lock.id} is reset after ${holderOf(lock)}; see ${log}`;
    if (log) recordEvent(store, { plan: lock.plan, task: null, kind: "note", text });
  });
}

export function failReset(store: Store, lock: Lock, failure: string): void {
  const after = afterFailedReset(lock, failure, store.now());
  locks.update(store, lock.id, after);
  const text = `The resource ${lock.id} is not free after try ${after.failures} of ${RESET_TRIES}: ${failure}`;
  recordEvent(store, { plan: lock.plan, task: null, kind: "warning", text });
}
