import type { FSWatcher } from "node:fs";
import type { Launch } from "../core/launch.ts";
import { ownerIdOf } from "../core/replica-id.ts";
import type { Home } from "../system/home.ts";
import { watchWrites } from "../system/watch.ts";

/** Tells which tasks' logs have grown. Logs are files, so the store does not. */
export class LogWatch {
  private readonly watchers = new Map<string, FSWatcher>();
  private readonly grown = new Set<string>();

  constructor(
    private readonly home: Home,
    private readonly onGrowth: () => void,
  ) {}

  /** Watches these launches, and no others. */
  follow(open: readonly Pick<Launch, "id" | "task">[]): void {
    const ids = new Set(open.map(({ id }) => id));
    for (const [id, watcher] of this.watchers) {
      if (ids.has(id)) continue;
      watcher.close();
      this.watchers.delete(id);
    }
    for (const { id, task } of open) if (task && !this.watchers.has(id)) this.attach(id, task);
  }

  take(): string[] {
    const tasks = [...this.grown];
    this.grown.clear();
    return tasks;
  }

  private attach(id: string, task: string): void {
    const note = (): unknown => this.grown.add(task).add(ownerIdOf(task));
    try {
      const watcher = watchWrites(this.home.launch(id), (name) => {
        if (name !== null && !name.endsWith(".log")) return;
        note();
        this.onGrowth();
      });
      this.watchers.set(
        id,
        watcher.on("error", () => this.watchers.delete(id)),
      );
      // They may have grown before they were watched.
      note();
    } catch {
      // Its host has not made the folder yet, and the store changes when it has.
    }
  }
}
