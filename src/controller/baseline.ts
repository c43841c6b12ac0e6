import { failureOf } from "../core/attempt.ts";
import { describeFailure, explainCause } from "../core/explain.ts";
import type { Launch } from "../core/launch.ts";
import type { Base, PlanStop } from "../core/plan.ts";
import { recordEvent } from "../store/events.ts";
import { launches } from "../store/launches.ts";
import { bases, plans } from "../store/plans.ts";
import type { Store } from "../store/store.ts";
import { baselineSample } from "../store/tasks.ts";
import { worktrees } from "../store/worktrees.ts";
import type { Controller } from "./controller.ts";
import { launchHost } from "./launching.ts";
import { retireIfTroubled } from "./verify.ts";
import { checkWorktree, offerPort } from "./worktrees.ts";

export function awaitsBaseline({ baseline }: Base): boolean {
  return baseline === "due" || baseline === "advisory";
}

/** Runs setup and the plan-wide checks on a base, before any agent is paid to work on it. */
export async function startBaseline(controller: Controller, base: Base): Promise<void> {
  const { store } = controller;
  const sample = baselineSample(store, base.plan, base.id);
  const settings = sample?.spec.settings;
  if (!sample || !settings || (settings.setup === null && settings.checks.length === 0)) {
    return bases.update(store, base.id, { baseline: "done" });
  }
  const port = await offerPort(controller, settings);
  await launchHost(controller, () => {
    recordEvent(store, {
      plan: base.plan,
      task: null,
      kind: "note",
      text: `Checking ${base.name} before any agent starts.`,
    });
    const jobs = settings.checks.map((command) => ({ kind: "check" as const, command }));
    return {
      purpose: "baseline",
      worktree: checkWorktree(controller, sample, port),
      work: { kind: "verify", commit: base.commit, jobs },
    };
  });
}

export function concludeBaseline({ store }: Controller, launch: Launch): void {
  store.write(() => {
    launches.update(store, launch.id, { open: false });
    retireIfTroubled(store, launch);
    const base = bases.get(store, worktrees.get(store, launch.worktree).base);
    const { jobs, obstacle, ended } = launch.progress;
    const failure = jobs.map(failureOf).find(Boolean);
    if (failure && base.baseline === "due")
      return stopPlan(store, base.plan, { kind: "baseline", failure, base: base.name });
    if (failure) {
      const text = `${base.name} already fails: ${describeFailure(failure)}. Going on, as --yes says.`;
      recordEvent(store, { plan: base.plan, task: null, kind: "warning", text });
    } else if (obstacle || ended !== "done") {
      const why = obstacle ? explainCause(base.plan, obstacle).reason : "its host ended early";
      return stopPlan(store, base.plan, { kind: "unready", message: `${base.name} could not be checked: ${why}` });
    }
    bases.update(store, base.id, { baseline: "done" });
  });
}

/** The user's own stop or cancellation stands. */
export function stopPlan(store: Store, plan: string, stop: PlanStop): void {
  if (plans.get(store, plan).status === "active") {
    plans.update(store, plan, { status: "stopped", stop });
    recordEvent(store, { plan, task: null, kind: "note", text: "The plan starts nothing new." });
  }
}
