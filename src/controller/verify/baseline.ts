import { describeFailure } from "../../core/cause.ts";
import { resultsOf } from "../../core/diagnosis.ts";
import { failureOf } from "../../core/evidence.ts";
import { explainCause } from "../../core/explain.ts";
import type { Launch } from "../../core/launch.ts";
import type { Base } from "../../core/plan.ts";
import type { Task } from "../../core/task.ts";
import { treeOf } from "../../git/history.ts";
import { recordEvent } from "../../store/events.ts";
import { bases } from "../../store/plans.ts";
import { baselineSample } from "../../store/tasks.ts";
import { worktrees } from "../../store/worktrees.ts";
import { type Controller, siteOf } from "../controller.ts";
import { endLaunch, isWorthRepeating, launchHost } from "../launching.ts";
import { checksUse } from "../resources/take.ts";
import { stopPlan } from "../stop-plan.ts";
import { checkWorktree, spotOn } from "../worktrees.ts";
import { isComplete, keepResults, retireIfTroubled, type TaskJob } from "./results.ts";

/** Runs setup and the plan-wide checks on a base, before any agent is paid to work on it. */
export async function startBaseline(controller: Controller, base: Base, machine: string): Promise<void> {
  const { store } = controller;
  const sample = baselineSample(store, base.plan, base.id);
  const settings = sample?.spec.settings;
  if (!sample || !settings || (settings.setup === null && settings.checks.length === 0)) {
    return bases.update(store, base.id, { baseline: "done" });
  }
  const spot = await spotOn(controller, machine, settings);
  await launchHost(controller, () => {
    recordEvent(store, {
      plan: base.plan,
      task: null,
      kind: "note",
      text: `Checking ${base.name} before any agent starts.`,
    });
    const jobs = planWideJobs(sample).map(({ kind, command }) => ({ kind, command }));
    return {
      purpose: "baseline",
      worktree: checkWorktree(controller, sample, spot),
      use: checksUse(`baseline ${base.id}`, "baseline", planWideJobs(sample)),
      work: { kind: "verify", commit: base.commit, jobs },
    };
  });
}

function planWideJobs(task: Task): TaskJob[] {
  return task.spec.settings.checks.map((command) => ({ task, kind: "check", command }));
}

export async function concludeBaseline(controller: Controller, launch: Launch): Promise<void> {
  const { store } = controller;
  const { base, mirror } = siteOf(controller, worktrees.get(store, launch.worktree).base);
  const { obstacle, ended } = launch.progress;
  const ran = resultsOf(launch.progress.jobs);
  const failure = ran.map(failureOf).find(Boolean);
  const tree = await treeOf(mirror, launch.commit ?? base.commit);
  store.write(() => {
    endLaunch(store, launch);
    retireIfTroubled(store, launch);
    // It is done again, by a host that lives, on a machine that is there.
    if (launch.progress.lapse || isWorthRepeating(store, launch)) return;
    const sample = baselineSample(store, base.plan, base.id);
    // The results tell the first tasks how many tests their parent has.
    if (sample && isComplete(launch)) keepResults(store, launch, tree, planWideJobs(sample), ran);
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
