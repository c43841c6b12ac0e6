import { existsSync, type FSWatcher } from "node:fs";
import { basename } from "node:path";
import type { Home } from "../../system/home.ts";
import { watchWrites } from "../../system/watch.ts";

/** Lets a burst of writes pass, and a transaction that has touched the log commit. */
const SETTLING = 500;
/** A controller can die without a write, and a timer does not see the machine sleep. */
const LONGEST_WAIT = 30_000;
const WITHOUT_WATCH = 2000;

/** Tells when the store has been written to. The doorbell would not, while there is no controller. */
export class StoreChanges {
  private watcher: FSWatcher | undefined;
  private hasChanged = false;
  private onChange = (): void => {};
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly home: Home,
    private readonly settling = SETTLING,
  ) {
    this.attach();
  }

  /** Returns soon after the next change, or after `most` milliseconds. */
  async next(most: number): Promise<void> {
    this.attach();
    if (!this.hasChanged)
      await new Promise<void>((resolve) => {
        this.onChange = resolve;
        this.timer = setTimeout(resolve, Math.min(most, this.watcher ? LONGEST_WAIT : WITHOUT_WATCH));
      });
    clearTimeout(this.timer);
    if (this.hasChanged)
      await new Promise((resolve) => {
        this.timer = setTimeout(resolve, this.settling);
      });
    this.hasChanged = false;
  }

  /** Counts as a change. */
  touch(): void {
    this.hasChanged = true;
    this.onChange();
  }

  close(): void {
    this.onChange = () => {};
    clearTimeout(this.timer);
    this.watcher?.close();
  }

  private attach(): void {
    const { root, store, stopMark, controllerMark } = this.home;
    if (this.watcher || !existsSync(root)) return;
    const telling = [`${basename(store)}-wal`, basename(stopMark), basename(controllerMark)];
    try {
      this.watcher = watchWrites(root, (name) => {
        if (name === null || telling.includes(name)) this.touch();
      }).on("error", () => {
        this.watcher = undefined;
      });
    } catch {
      // The system has no watches left, so the timer has to do.
    }
  }
}
