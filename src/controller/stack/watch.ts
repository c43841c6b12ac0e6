import { existsSync, type FSWatcher, watch } from "node:fs";
import { basename, dirname, join } from "node:path";
import { publishes } from "../../core/delivery.ts";
import type { Base } from "../../core/plan.ts";
import { looseRef } from "../../git/delivery.ts";
import { bases, basesOf, wakePlan } from "../../store/plans.ts";
import { projects } from "../../store/projects.ts";
import type { Store } from "../../store/store.ts";
import { tasksOnBranch, tasksWithStatus } from "../../store/tasks.ts";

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

  private follow(base: Base): void {
    const { store } = this;
    const { id, plan, project, name } = base;
    const { gitDir } = projects.get(store, project);
    const heads = join(gitDir, "refs/heads");
    const hasBaseMoved = (file: string): boolean =>
      file === basename(name) && looseRef(gitDir, name) !== bases.find(store, id)?.commit;
    if (!publishes(base)) this.watch(plan, `${id} base`, dirname(join(heads, name)), hasBaseMoved);
    // A plan's branches usually share one folder.
    const [sample] = tasksWithStatus(store, plan, "delivered", 1);
    const folder = sample ? dirname(sample.branch) : `towline/${plan}`;
    this.watch(plan, `${id} ${folder}`, join(heads, folder), (file) => {
      const task = tasksOnBranch(store, project, join(folder, file)).find((each) => each.plan === plan);
      const tip = task && looseRef(gitDir, task.branch);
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
