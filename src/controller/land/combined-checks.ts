import { describeFailure } from "../../core/cause.ts";
import {
  afterProbe,
  type Combination,
  type CombinedCheck,
  dueChecks,
  foundBy,
  isNarrowed,
  nextProbe,
  type Search,
  startSearch,
  withCulprit,
} from "../../core/combination.ts";
import { MAX_INTERRUPTIONS } from "../../core/decide.ts";
import { resultsOf } from "../../core/diagnosis.ts";
import { failureOf, type JobResult } from "../../core/evidence.ts";
import { explainCause } from "../../core/explain.ts";
import type { Launch } from "../../core/launch.ts";
import { shortIdOf } from "../../core/task.ts";
import { treeOf } from "../../git/history.ts";
import type { VerifyWork } from "../../host/protocol.ts";
import { combinations } from "../../store/combinations.ts";
import { trulyNeeds } from "../../store/edges.ts";
import { recordEvent } from "../../store/events.ts";
import type { Store } from "../../store/store.ts";
import { tasks } from "../../store/tasks.ts";
import { worktrees } from "../../store/worktrees.ts";
import { type Controller, siteOf } from "../controller.ts";
import { endLaunch, launchHost } from "../launching.ts";
import { checksUse } from "../resources/take.ts";
import {
  checkJobOf,
  isComplete,
  jobsOf,
  keepResults,
  retireIfTroubled,
  reusableResults,
  type TaskJob,
} from "../verify/results.ts";
import { checkWorktree, spotOn } from "../worktrees.ts";
import { combineHeads, endCombination } from "./combine.ts";

export function jobsFor(store: Store, combination: Combination): TaskJob[] {
  const { search } = combination;
  if (!search)
    return dueChecks(combination).map(({ task, kind, command }) => ({
      task: tasks.get(store, task),
      kind: kind === "final" ? "check" : kind,
      command,
    }));
  const jobs = jobsOf(tasks.get(store, search.check.task));
  return jobs.slice(0, jobs.findIndex(({ command }) => command === search.check.command) + 1);
}

/** Runs what a combination needs next: its checks, or one of them on fewer tasks. */
export async function checkCombination(
  controller: Controller,
  combination: Combination,
  machine: string,
): Promise<void> {
  const { store } = controller;
  const { id, search, onto } = combination;
  const site = siteOf(controller, combination.base);
  const take = (ran: readonly JobResult[]): void => store.write(() => takeResults(store, id, ran));
  const jobs = jobsFor(store, combination);
  const [first] = jobs;
  if (!first) return take([]);

  const probe = search && nextProbe(combination, search).map(({ id, head }) => ({ ...tasks.get(store, id), head }));
  const built = probe ? await combineHeads(controller, site, onto, probe) : { to: combination.commit ?? onto };
  // Only a later task holds the resolution, so these cannot be tried by themselves.
  if ("conflict" in built) return take([]);
  const reused = await reusableResults(controller, site.mirror, await treeOf(site.mirror, built.to), jobs);
  if (reused) return take(reused);

  const spot = await spotOn(controller, machine, first.task.spec.settings);
  const kinds = dueChecks(combination).map(({ kind }) => kind);
  await launchHost(controller, () => {
    if (!combinations.find(store, id)) return undefined;
    const work: VerifyWork = {
      kind: "verify",
      commit: built.to,
      jobs: jobs.map((job, index) => ({ ...checkJobOf(store, job), once: !search && kinds[index] === "final" })),
    };
    const use = checksUse(`combination ${id}`, "combine", jobs);
    return { purpose: "combine", worktree: checkWorktree(controller, first.task, spot), combination: id, use, work };
  });
}

export async function concludeCombinedChecks(controller: Controller, launch: Launch): Promise<void> {
  const { store } = controller;
  const { mirror } = siteOf(controller, worktrees.get(store, launch.worktree).base);
  const tree = await treeOf(mirror, launch.commit ?? "");
  store.write(() => {
    endLaunch(store, launch);
    retireIfTroubled(store, launch);
    const combination = combinations.find(store, launch.combination);
    if (!combination) return;
    const { jobs, obstacle, ended } = launch.progress;
    if (isComplete(launch)) {
      keepResults(store, launch, tree, jobsFor(store, combination), resultsOf(jobs));
      return takeResults(store, combination.id, resultsOf(jobs));
    }
    const interruptions = combination.interruptions + Number(ended !== "stopped");
    combinations.update(store, combination.id, { interruptions });
    const message = obstacle ? explainCause(launch.plan, obstacle).reason : "the host of the checks ended early";
    if (obstacle?.kind === "error" || interruptions > MAX_INTERRUPTIONS)
      endCombination(store, combination, { kind: "error", message });
  });
}

function takeResults(store: Store, id: number, ran: readonly JobResult[]): void {
  const combination = combinations.find(store, id);
  if (!combination) return;
  const failure = ran.map(failureOf).find(Boolean);
  const due = dueChecks(combination);
  const failed = due[ran.filter(({ kind }) => kind !== "setup").length - 1];
  if (combination.search) narrow(store, combination, afterProbe(combination.search, !failure));
  else if (!failure) pass(store, combination, due);
  else if (!failed || failed.kind === "final") endCombination(store, combination, { kind: "failed", failure });
  else narrow(store, combination, startSearch(combination, failed, failure));
}

function pass(store: Store, combination: Combination, passed: readonly CombinedCheck[]): void {
  const checks = combination.checks.map(
    (check): CombinedCheck => (passed.includes(check) ? { ...check, state: "passed" } : check),
  );
  if (checks.some(({ state }) => state === "due"))
    combinations.update(store, combination.id, { checks, interruptions: 0 });
  else endCombination(store, { ...combination, checks }, { kind: "passed" });
}

function narrow(store: Store, combination: Combination, search: Search): void {
  const { check, failure, culprit } = search;
  const found = foundBy(combination, search);
  const clash = (task: string, other: string | undefined): void =>
    endCombination(store, combination, {
      kind: "clash",
      task,
      clash: { with: other ? [other] : [], files: [], failure },
    });
  if (!isNarrowed(search)) combinations.update(store, combination.id, { search, interruptions: 0 });
  else if (culprit) clash(culprit, found);
  else if (!found || check.shared || found === check.task)
    narrow(store, combination, withCulprit(search, found ?? check.task));
  else if (trulyNeeds(store, found, check.task)) supersede(store, combination, search, found);
  else clash(found, check.task);
}

/** The later task needs the check's own and met its contract, so it changed that on purpose. */
function supersede(store: Store, combination: Combination, { check, failure }: Search, by: string): void {
  const isIt = ({ task, command }: CombinedCheck): boolean => task === check.task && command === check.command;
  const checks = combination.checks.map(
    (each): CombinedCheck => (isIt(each) ? { ...each, state: "superseded" } : each),
  );
  combinations.update(store, combination.id, { checks, search: null });
  const text = `${describeFailure(failure)} once ${shortIdOf(by)} is built on it, and is left out of the combined checks`;
  recordEvent(store, { plan: combination.plan, task: check.task, kind: "warning", text });
}
