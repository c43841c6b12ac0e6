import type { Failure } from "./cause.ts";
import { holdsUncollectedWork, type NextAttempt, type Task } from "./task.ts";

/** By task: its head, or once it has landed, the commit at which it did. A new mark calls for a restack. */
export type Marks = Record<string, string>;

/** A merge of two commits. Without a `base`, git finds it. */
export interface Merge {
  base: string | null;
  ours: string;
  theirs: string;
}

export type ConflictSource =
  /** `heads` are all that the merge brings together, and name the join once it is resolved. */
  | { kind: "join"; heads: string[] }
  /** `theirs` is the new parent. */
  | { kind: "restack"; builtOn: Marks }
  /** `theirs` is the task's branch in the user's repository, with a person's commits. */
  | { kind: "branch" };

export type Conflict = Merge &
  ConflictSource & {
    files: string[];
    /** The tasks whose contracts the worker is given, besides its own. */
    tasks: string[];
    /** What the task was about to do. */
    after: NextAttempt;
    /** Mail up to this number is about the task itself, and waits until the conflict is resolved. */
    lastMail: number;
  };

/** With no task in `with`, it is the base. With no `failure`, the files conflict. */
export interface Clash {
  with: string[];
  files: string[];
  failure: Failure | null;
}

export function marksOf(parents: readonly Task[]): Marks {
  return Object.fromEntries(parents.map(({ id, landed, head }) => [id, landed ?? head ?? ""]));
}

/** The parents that have a new head, or have landed, since the task was built on them. */
export function outdatedAmong({ builtOn }: Task, parents: readonly Task[]): Task[] {
  const marks = marksOf(parents);
  return parents.filter(({ id }) => builtOn[id] !== marks[id]);
}

/** Whether its branch may be moved: a turn that was cut short, or a conflict, is finished where it is. */
export function mayMove(task: Task): boolean {
  return !holdsUncollectedWork(task) && task.next.failure?.kind !== "commit" && !task.conflict;
}

/** Where its worktree must be for the next attempt. */
export function startOf({ conflict, head, parent }: Task): string | null {
  return conflict?.ours ?? head ?? parent;
}

/** The base's commit, and the heads and parents that a plan's tasks have now. */
export interface CurrentCommits {
  base: string;
  commits(): ReadonlySet<string>;
}

export function commitsOf({ id, parent, head }: Task): { parent: string; head: string } {
  if (!parent || !head) throw new Error(`${id} has no commit`);
  return { parent, head };
}
