import { tokenAdvice } from "../../core/delivery.ts";
import { TowlineError } from "../../core/errors.ts";
import { describeDrift } from "../../core/explain-forge.ts";
import type { TaskIssue } from "../../core/issue.ts";
import { keyOf, nameOf } from "../../core/issue.ts";
import type { Plan } from "../../core/plan.ts";
import { hasStarted, isClosed } from "../../core/task.ts";
import type { IssueWork, Selection } from "../../core/work.ts";
import type { Standing } from "../../intake/tracker/agreed.ts";
import { agreeTo, driftOf, withAnswers } from "../../intake/tracker/agreed.ts";
import { taskIdOf } from "../../intake/tracker/identity.ts";
import { readWithout } from "../../intake/tracker/selection.ts";
import { answersOnIssues } from "../../store/questions.ts";
import { readings } from "../../store/readings.ts";
import type { Store } from "../../store/store.ts";
import { tasks, tasksOfPlan } from "../../store/tasks.ts";
import type { Context } from "../context.ts";
import type { OpenedForge } from "../forge.ts";

export async function readIssues(
  { forge, link, hasToken }: OpenedForge,
  selection: Selection,
  dispensable: readonly TaskIssue[],
): Promise<IssueWork> {
  try {
    return (await readWithout(forge, selection, dispensable)).work;
  } catch (error) {
    if (!(error instanceof TowlineError) || error.code !== "not_found") throw error;
    const { forkOf } = await forge.repository();
    const hints = [
      hasToken ? "" : `No token was found: ${tokenAdvice(link)}.`,
      forkOf ? `${link.repo} is a fork. For the issues of ${forkOf}, add that as the remote "upstream".` : "",
    ];
    throw new TowlineError(error.code, [error.message, ...hints.filter(Boolean)].join("\n"), error.fix);
  }
}

/** A task that has begun keeps its packet, and one that is over keeps its record. */
export function standingOf(store: Store, plan: string): Standing {
  const stored = new Map(tasksOfPlan(store, plan).map((task) => [task.shortId, task]));
  return {
    keeps: (id) => {
      const task = stored.get(id);
      return task !== undefined && (hasStarted(task) || task.status === "archived" || task.issue?.closed === true);
    },
    isDropped: (id) => stored.get(id)?.landed === null && isClosed(stored.get(id)?.status ?? "waiting"),
  };
}

/** The issues of the tasks that are over, which may since have been deleted. */
export function givenUpIn(store: Store, { id }: Plan): TaskIssue[] {
  return tasksOfPlan(store, id).flatMap(({ status, issue }) => (isClosed(status) && issue) || []);
}

/** The work that a stored plan goes on with, once the user has had their say on how its issues have changed. */
export async function settleDrift(
  { store, surface }: Context,
  { forge }: OpenedForge,
  plan: Plan,
  read: IssueWork,
  agrees: (lines: string[]) => Promise<boolean>,
): Promise<IssueWork> {
  const { work: agreed } = readings.get(store, plan.id);
  const standing = standingOf(store, plan.id);
  const fresh = withAnswers(read, answersOnIssues(store, plan.id));
  const drift = driftOf(agreed, fresh).filter(({ changes }) => !changes.includes("closed"));
  for (const { task, issue, changes } of drift.filter(
    ({ task }) => standing.keeps(task) && !standing.isDropped(task),
  )) {
    const [id, name] = [`${plan.id}/${task}`, nameOf(issue, read.repo)];
    const moved = changes.includes("removed") ? await forge.issue(issue) : undefined;
    if (moved && !("unreadable" in moved) && fresh.members.some((ref) => keyOf(ref) === keyOf(moved))) {
      const message = `${name} has moved to ${keyOf(moved)}, and ${id} has its work already. \`towline plan start ${plan.id}\` goes on with that. To have it done anew, cancel the task first.`;
      throw new TowlineError("issue_taken", message, `towline plan start ${plan.id}`);
    }
    if (!moved && tasks.find(store, id)?.landed)
      surface.warn(
        `${name} is open, and ${describeDrift(changes)} since its work landed. To have more done on it, run it with a new --id.`,
      );
  }

  const lines = drift.flatMap(({ task, issue, changes }) =>
    standing.keeps(task) ? [] : `${nameOf(issue, read.repo)} ${describeDrift(changes)}`,
  );
  if (lines.length > 0 && !(await agrees(lines))) return agreed;
  // Closing needs nobody's consent, and is the controller's to act on.
  const isOpen = (id: string): boolean =>
    fresh.tasks.some((task) => task.id === id) || !fresh.members.some((ref) => taskIdOf(ref, fresh.repo) === id);
  return agreeTo(agreed, fresh, { ...standing, keeps: (id) => standing.keeps(id) || !isOpen(id) });
}
