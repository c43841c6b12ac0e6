import { existsSync, type FSWatcher, watch } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Base } from "../../core/plan.ts";
import { branchOf } from "../../core/task.ts";
import { looseRef } from "../../git/delivery.ts";
import { bases, basesOf, wakePlan } from "../../store/plans.ts";
import { projects } from "../../store/projects.ts";
import type { Store } from "../../store/store.ts";
import { tasks } from "../../store/tasks.ts";

/** A rebase moves a branch many times. */
const SETTLE = 200;

/**
 * Wakes a moving plan when a person moves its base or one of its branches. A plan at rest sees that at
 * its next command.
 */
export class BranchWatch {
  private readonly watchers = new Map<string, Map<string, FSWatcher>>();
  private readonly timers = new Map<string, NodeJS.Timeout>();

  constructor(
    private readonly store: Store,
    private readonly wake: () => void,
  ) {}

  keepOnly(moving: readonly string[]): void {
    for (const [plan, watchers] of this.watchers) {
      if (moving.includes(plan)) continue;
      for (const watcher of watchers.values()) watcher.close();
      this.watchers.delete(plan);
    }
    for (const plan of moving) for (const base of basesOf(this.store, plan)) this.follow(base);
  }

  private follow({ id, plan, project, name }: Base): void {
    const { store } = this;
    const { gitDir } = projects.get(store, project);
    const heads = join(gitDir, "refs/heads");
    this.watch(
      plan,
      `${id} base`,
      dirname(join(heads, name)),
      (file) => file === basename(name) && looseRef(gitDir, name) !== bases.find(store, id)?.commit,
    );
    this.watch(plan, `${id} tasks`, join(heads, branchOf({ id: plan })), (file) => {
      const task = tasks.find(store, `${plan}/${file}`);
      const tip = task && looseRef(gitDir, branchOf(task));
      return tip !== undefined && tip !== task?.copied && tip !== task?.head;
    });
  }

  private watch(plan: string, key: string, folder: string, isNews: (file: string) => boolean): void {
    const own = this.watchers.get(plan) ?? new Map<string, FSWatcher>();
    this.watchers.set(plan, own);
    if (own.has(key) || !existsSync(folder)) return;
    try {
      const watcher = watch(
        folder,
        { persistent: false },
        (_event, file) => file && isNews(file) && this.wakeSoon(plan),
      );
      own.set(
        key,
        watcher.on("error", () => {}),
      );
    } catch {
      // The system has no watches left.
    }
  }

  private wakeSoon(plan: string): void {
    clearTimeout(this.timers.get(plan));
    const due = (): void => {
      this.timers.delete(plan);
      wakePlan(this.store, plan);
      this.wake();
    };
    this.timers.set(plan, setTimeout(due, SETTLE));
  }
}
