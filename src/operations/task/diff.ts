import { existsSync } from "node:fs";
import type { Attempt } from "../../core/attempt.ts";
import { TowlineError } from "../../core/errors.ts";
import type { Task } from "../../core/task.ts";
import { listOf, plural, shellWord, shortCommit } from "../../core/text.ts";
import type { Git } from "../../git/git.ts";
import { holdsCommit } from "../../git/history.ts";
import { merge } from "../../git/merge.ts";
import { withScratch } from "../../git/scratch.ts";
import { attemptsOf } from "../../store/attempts.ts";
import { currentReplicasOf } from "../../store/replicas.ts";
import type { Store } from "../../store/store.ts";
import { worktreeHere } from "../../store/worktrees.ts";
import { findTask, taskField } from "../find.ts";
import { count, EVERYONE, flag, operation } from "../operation.ts";
import { boundedDiff, repositoriesOf } from "../repositories.ts";

interface Work {
  parent: string;
  head: string;
}

export interface TaskDiff {
  id: string;
  /** The commits of the old side and the new. */
  parent: string;
  head: string;
  diff: string;
  rest: string | null;
  /** Says so when the old side is not `parent` as it is, but restacked. */
  note: string | null;
}

function presentWork(store: Store, task: Task): Work {
  const { id, parent, head } = task;
  if (parent && head) return { parent, head };
  const replicas = currentReplicasOf(store, task).flatMap((each) => (each.head ? each.id : []));
  if (replicas.length > 0) {
    const message = `${id} has no commit of its own yet. Among its replicas, ${listOf(replicas)} can be shown.`;
    throw new TowlineError("refused", message, `towline task diff ${replicas[0]}`);
  }
  const path = worktreeHere(store, task)?.path;
  const fix = path && existsSync(path) ? `git -C ${shellWord(path)} status` : `towline task show ${id}`;
  throw new TowlineError("refused", `${id} is ${task.status}, and has no collected commit yet.`, fix);
}

async function workOfAttempt(mirror: Git, task: Task, attempts: readonly Attempt[], number: number): Promise<Work> {
  const fix = `towline task show ${task.id}`;
  const attempt = attempts.find((each) => each.number === number);
  if (!attempt) throw new TowlineError("not_found", `${task.id} has had ${plural(attempts.length, "attempt")}.`, fix);
  const { head, parent, kind, endedAt } = attempt;
  const name = `Attempt ${number} of ${task.id}`;
  if (!head) throw new TowlineError("refused", `${name} ${endedAt ? "left no commit" : "has not ended"}.`, fix);
  for (const commit of [head, parent])
    if (!(await mirror.commitOf(commit)))
      throw new TowlineError("not_found", `${name} needs the commit ${shortCommit(commit)}, which is gone.`, fix);
  if (kind !== "resolve") return { parent, head };
  // It began on the old parent, and ended on the one that it merged.
  const later = [...attempts.filter((each) => each.number > number), task].map((each) => each.parent);
  const merged = later.find((each) => each !== parent);
  return { parent: merged && (await holdsCommit(mirror, head, merged)) ? merged : parent, head };
}

export const diff = operation({
  input: {
    task: taskField,
    stat: flag("Only the files, and how much of each changed"),
    from: count("Start at this attempt's commit (default 0, the parent)", 0),
    to: count("End at this attempt's commit", 1),
  },
  positionals: ["task"],
  details: "From the task's parent to its last collected commit, so without the work of its needs.",
  example: "towline task diff tags/search --stat",
  roles: EVERYONE,
  effect: "reads",
  async run({ task: given, stat = false, from, to }, context): Promise<TaskDiff> {
    const task = await findTask(context, given);
    const { id } = task;
    const { mirror, repository } = repositoriesOf(context, task.base);
    const attempts = from || to ? attemptsOf(context.store, id) : [];
    const { parent, head } = to ? await workOfAttempt(mirror, task, attempts, to) : presentWork(context.store, task);
    const old = from ? await workOfAttempt(mirror, task, attempts, from) : { parent, head: parent };
    const ends = { id, parent: old.head, head };
    if (old.parent === parent) return { ...ends, ...(await boundedDiff(mirror, old.head, head, stat)), note: null };

    return withScratch(mirror, repository, async (git) => {
      const replayed = await merge(git, { base: old.parent, ours: old.head, theirs: parent });
      const { diff, rest } = await boundedDiff(git, replayed.tree, head, stat);
      const conflicts =
        replayed.conflicts.length > 0 ? ` That conflicts in ${listOf(replayed.conflicts)}, so markers show.` : "";
      return {
        ...ends,
        diff,
        rest: rest?.replace(replayed.tree, old.head) ?? null,
        note: `The two have different parents. To leave out what the parent brought, attempt ${from} is shown as if restacked on ${shortCommit(parent)}.${conflicts}`,
      };
    });
  },
});
