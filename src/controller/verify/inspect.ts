import type { GuardFinding, JobResult } from "../../core/evidence.ts";
import { commitsOf } from "../../core/stack.ts";
import { commitMessageOf, type Task } from "../../core/task.ts";
import { shortCommit } from "../../core/text.ts";
import { changeSource } from "../../git/changed-files.ts";
import { diffHash } from "../../git/history.ts";
import { keep, makeCommit } from "../../git/merge.ts";
import type { ChangeSource } from "../../guards/change.ts";
import { fewerTests } from "../../guards/fewer-tests.ts";
import { inspectChange } from "../../guards/inspect.ts";
import { hashOf } from "../../system/hash.ts";
import { type Controller, siteOf } from "../controller.ts";
import { type Footing, workOf } from "../stack/move.ts";

/** What git alone says of a task's commit. */
export interface CommitFacts {
  diffHash: string;
  findings: GuardFinding[];
  isOnParent: boolean;
  source: ChangeSource;
}

/** By task. Git is read while the checks run, so that their end is not followed by a wait. */
const ahead = new Map<string, { of: string; inspection: Promise<CommitFacts> }>();

async function inspect(controller: Controller, task: Task): Promise<CommitFacts> {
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

export function forgetInspection(task: string | null): void {
  ahead.delete(task ?? "");
}

export function takeInspection(controller: Controller, task: Task): Promise<CommitFacts> {
  const early = ahead.get(task.id);
  forgetInspection(task.id);
  return early?.of === bindingOf(task) ? early.inspection : inspect(controller, task);
}

export async function findingsOn(
  task: Task,
  { source, findings }: CommitFacts,
  jobs: readonly JobResult[],
): Promise<GuardFinding[]> {
  const counted = jobs.map(({ command, problem, tests = 0, onParent }) =>
    problem === null && onParent?.tests
      ? fewerTests(source, task.spec.contract, command, onParent.tests, tests)
      : undefined,
  );
  return [...findings, ...(await Promise.all(counted)).flatMap((finding) => finding ?? [])];
}

/** A secret that a repair took out is still in the commit before. Until they are delivered, commits may be folded. */
export async function withoutOldSecret(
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
