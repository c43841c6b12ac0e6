import { groupBy } from "../core/groups.ts";
import { quote, type Report } from "./faults.ts";
import { foldName } from "./ids.ts";
import { didYouMean, nearest } from "./suggest.ts";
import type { TaskEntry } from "./task-entries.ts";

/** Finds tasks by what a need calls them. */
export class TaskNames {
  /** The tasks whose id is their own, in the plan's order. */
  readonly byId = new Map<string, TaskEntry>();
  private readonly byFoldedId = new Map<string, TaskEntry>();
  private readonly byTitle: ReadonlyMap<string, TaskEntry[]>;

  /** Reports each id that is taken already. */
  constructor(tasks: readonly TaskEntry[], report: Report) {
    this.byTitle = groupBy(tasks, ({ title }) => foldName(bare(title)));
    for (const task of tasks) {
      const folded = foldName(task.id);
      const first = this.byFoldedId.get(folded);
      if (first) reportClash(first, task, report);
      else {
        this.byFoldedId.set(folded, task);
        this.byId.set(task.id, task);
      }
    }
  }

  /** The task with this id, or else those with this title. */
  find(name: string): readonly TaskEntry[] {
    const plain = bare(name);
    const exact = this.byId.get(name) ?? this.byId.get(plain);
    if (exact) return [exact];
    const folded = foldName(plain);
    const loose = this.byFoldedId.get(folded);
    // A Markdown heading's number is no part of its title.
    return this.byTitle.get(folded) ?? (loose ? [loose] : this.byTitle.get(folded.replace(/^\d+[.)] /, ""))) ?? [];
  }

  suggest(name: string, asker: TaskEntry): string {
    const plain = bare(name);
    const others = [...this.byId.values()].filter((task) => task !== asker);
    const part = plain.toLowerCase();
    const meant =
      nearest(plain, [...others.map((task) => task.id), ...others.map((task) => task.title)]) ??
      others.find((task) => task.title.toLowerCase().includes(part))?.id;
    return didYouMean(meant, "Name another task by its id or title, with commas between several.");
  }
}

/** A name without the markup, quotes and full stop that it may be written with. */
export function bare(name: string): string {
  return name
    .replace(/\[([^[\]]*)\]\([^()]*\)/g, "$1")
    .replace(/[`*"“”'‘’]/g, "")
    .replace(/\s+/g, " ")
    .replace(/^ ?\[(.*)\] ?$/, "$1")
    .replace(/\. ?$/, "")
    .trim();
}

function reportClash(first: TaskEntry, second: TaskEntry, report: Report): void {
  if (first.idIsDefault || second.idIsDefault) {
    const message = `tasks ${quote(first.title)} and ${quote(second.title)} would both have the id ${quote(second.id)}.`;
    report(second.at, message, 'Give one of them an id of its own, with "id:".');
  } else if (first.id === second.id) {
    report(second.at, `two tasks have the id ${quote(second.id)}.`, "Give each task its own id.");
  } else {
    const message = `the ids ${quote(first.id)} and ${quote(second.id)} differ only in case or Unicode form.`;
    report(second.at, message, "Rename one: on some file systems they would share a branch and a folder.");
  }
}
