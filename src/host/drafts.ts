import { type FSWatcher, watch } from "node:fs";
import { dirname } from "node:path";
import { takeDraft } from "../git/snapshot.ts";
import { effect } from "../system/effect.ts";
import type { Host } from "./host.ts";

/** A worker that commits as its last step needs no draft, so the first waits a moment. */
const AFTER_COMMIT = 300;
/** Most workers never commit. What they have is looked at this long after they were last seen at work. */
const AFTER_ACTIVITY = 20_000;

/** Tells of a running worker's work so far. A draft only gives warnings, so one that cannot be taken is left out. */
export function watchDrafts(host: Host, branch: string): { close(): Promise<void> } {
  const timers = new Map<number, NodeJS.Timeout>();
  let taking = Promise.resolve();
  let last: string | undefined;
  const take = async (): Promise<void> => {
    const commit = await effect("commit.draft", () => takeDraft(host.worktree)).catch(() => last);
    if (commit && commit !== last) host.record({ type: "draft", commit });
    last = commit;
  };
  const takeAfter = (delay: number): void => {
    const due = (): void => {
      timers.delete(delay);
      taking = taking.then(take);
    };
    if (!timers.has(delay)) timers.set(delay, setTimeout(due, delay));
  };
  host.onActivity = (): void => takeAfter(AFTER_ACTIVITY);
  let refs: FSWatcher | undefined;
  try {
    refs = watch(dirname(host.worktree.file(`.git/refs/heads/${branch}`)), () => takeAfter(AFTER_COMMIT)).on(
      "error",
      () => {},
    );
  } catch {
    // The system has no watches left, or the refs have been packed.
  }
  return {
    close(): Promise<void> {
      refs?.close();
      host.onActivity = undefined;
      for (const timer of timers.values()) clearTimeout(timer);
      return taking;
    },
  };
}
