import { afterFailure, blocked } from "../../core/decide.ts";
import { isInherited } from "../../core/diagnosis.ts";
import type { GuardFinding, JobResult } from "../../core/evidence.ts";
import { failureOf, guardFailure, isSameFinding, passingVerdict, reviewFailure } from "../../core/evidence.ts";
import { reviewerOf } from "../../core/reviewer.ts";
import { commitsOf } from "../../core/stack.ts";
import type { Task } from "../../core/task.ts";
import { commitMessageOf } from "../../core/task.ts";
import { oneLine, shortCommit } from "../../core/text.ts";
import { changeSource } from "../../git/changed-files.ts";
import { diffHash } from "../../git/history.ts";
import { keep, makeCommit } from "../../git/merge.ts";
import type { ChangeSource } from "../../guards/change.ts";
import { fewerTests } from "../../guards/fewer-tests.ts";
import { inspectChange } from "../../guards/inspect.ts";
import { recordEvent } from "../../store/events.ts";
import { acceptedFindings, currentEvidence, recordEvidence } from "../../store/evidence.ts";
import { bases } from "../../store/plans.ts";
import type { Store } from "../../store/store.ts";
import { countTasks, parentsOf } from "../../store/tasks.ts";
import { moveTask } from "../../store/transitions.ts";
import { worktreeOf, worktrees } from "../../store/worktrees.ts";
import { hashOf } from "../../system/hash.ts";
import { repairNote } from "../collect.ts";
import type { Controller } from "../controller.ts";
import { siteOf } from "../controller.ts";
import { unchanged } from "../launching.ts";
import type { Footing } from "../stack/move.ts";
import { takeFooting, workOf } from "../stack/move.ts";

/** What git alone says of a task's commit. */
interface Inspection {
  diffHash: string;
  findings: GuardFinding[];
  isOnParent: boolean;
  source: ChangeSource;
}

/** By task. Git is read while the checks run, so that their end is not followed by a wait. */
const ahead = new Map<string, { of: string; inspection: Promise<Inspection> }>();

async function inspect(controller: Controller, task: Task): Promise<Inspection> {
  const { mirror } = siteOf(controller, task.base);
  const { parent, head } = commitsOf(task);
  const [hash, isOnParent, source] = await Promise.all([
    diffHash(mirror, parent, head),
    mirror.isAncestor(parent, head),
    changeSource(mirror, parent, head),
  ]);
  return { diffHash: hash, isOnParent, source, findings: await inspectChange(source, task.spec.contract) };
}

function bindingOf({ parent, head, spec }: Task): string {
  return hashOf([parent, head, spec.contract]);
}

export function inspectAhead(controller: Controller, task: Task): void {
  const inspection = inspect(controller, task);
  ahead.set(task.id, { of: bindingOf(task), inspection });
  inspection.catch(() => ahead.delete(task.id));
}

async function findingsOn(
  task: Task,
  { source, findings }: Inspection,
  jobs: readonly JobResult[],
): Promise<GuardFinding[]> {
  const counted = jobs.map(({ command, problem, tests = 0, onParent }) =>
    problem === null && onParent?.tests
      ? fewerTests(source, task.spec.contract, command, onParent.tests, tests)
      : undefined,
  );
  return [...findings, ...(await Promise.all(counted)).flatMap((finding) => finding ?? [])];
}

/** A secret that a repair took out is still in the commit before. Until the branch is handed over, its commits may be folded into one. */
async function withoutOldSecret(
  controller: Controller,
  task: Task,
  findings: readonly GuardFinding[],
): Promise<Footing | undefined> {
  const hasSecret = (some: readonly GuardFinding[]): boolean => some.some(({ kind }) => kind === "secret");
  if (!hasSecret(findings) || task.copied !== null) return undefined;
  const { mirror } = siteOf(controller, task.base);
  const { parent, head: old } = commitsOf(task);
  const head = await keep(mirror, await makeCommit(mirror, old, [parent], commitMessageOf(task, "work")));
  if (hasSecret((await inspect(controller, { ...task, head })).findings)) return undefined;
  const text = `its commits are folded into ${shortCommit(head)}, since an earlier one held a secret`;
  return { parent, builtOn: task.builtOn, work: await workOf(mirror, parent, head), text };
}

/** Records the evidence of the checks and the guards, and acts on it. `alongside` runs in the same transaction. */
export async function judge(
  controller: Controller,
  seen: Task,
  jobs: JobResult[],
  alongside = (): void => {},
): Promise<void> {
  const { store } = controller;
  const early = ahead.get(seen.id);
  ahead.delete(seen.id);
  const inspection = await (early?.of === bindingOf(seen) ? early.inspection : inspect(controller, seen));
  const found = await findingsOn(seen, inspection, jobs);
  const folded = await withoutOldSecret(controller, seen, found);
  store.write(() => {
    alongside();
    const task = unchanged(store, seen);
    if (!task) return;
    if (folded) {
      // The old commits stay in the mirror. A save would carry their secret into the user's repository.
      const worktree = worktreeOf(store, task);
      if (worktree) worktrees.update(store, worktree.id, { saved: task.head });
      return void takeFooting(store, task, folded);
    }
    if (!inspection.isOnParent) {
      const message = `its parent is not an ancestor of its head, ${shortCommit(task.head ?? "")}; start it over with --fresh`;
      return void moveTask(store, task, blocked(task, { kind: "error", message }));
    }
    const accepted = acceptedFindings(store, task.id);
    const guards = found.filter((finding) => !accepted.some((other) => isSameFinding(finding, other)));
    // Asking again about the very same commit would only be a second throw of the dice.
    const review = (reviewerOf(task) && currentEvidence(store, task)?.review) ?? null;
    const failed = jobs.find(failureOf);
    const failure = failed ? failureOf(failed) : (guardFailure(guards) ?? reviewFailure(review));
    const verdict = failure ? "failed" : reviewerOf(task) && !review ? "pending" : passingVerdict(jobs);
    recordEvidence(store, task, { verdict, jobs, guards, review, diffHash: inspection.diffHash, acceptance: null });
    for (const { command, flaky } of jobs.filter((job) => job.flaky && !job.reused)) {
      const text = `\`${oneLine(command, 80)}\` is flaky: it failed, and passed when it was run again. See ${flaky}`;
      recordEvent(store, { plan: task.plan, task: task.id, kind: "warning", text });
    }
    if (!failure) return;
    const change =
      failed && isInherited(task, failed, countTasks(store, task.plan))
        ? blocked(task, { kind: "inherited", failure, owners: ownersOf(store, task, failure.command) })
        : afterFailure(task, failure);
    moveTask(store, task, change, repairNote(task, change));
  });
}

/** Whose a check is that fails on the task's parent. A parent that was accepted may have inherited it in turn. */
function ownersOf(store: Store, task: Task, command: string): string[] {
  const owners = parentsOf(store, task.id).flatMap((parent) => {
    if (parent.landed) return [];
    const job = currentEvidence(store, parent)?.jobs.find((each) => each.command === command);
    return job?.onParent?.same ? ownersOf(store, parent, command) : parent.shortId;
  });
  return owners.length > 0 ? [...new Set(owners)] : [bases.get(store, task.base).name];
}
