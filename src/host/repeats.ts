import type { ToolCall } from "../agents/driver.ts";
import type { Pulse } from "../core/pulse.ts";
import type { TreeState } from "../git/tree-state.ts";
import { hashOf } from "../system/hash.ts";

/** A model words these anew each time, and they change nothing that the call does. */
const DESCRIPTIONS = ["description", "justification", "explanation"];

export interface MadeCall {
  key: string;
  label: string;
  startedAt: number;
}

/** The same call, made once or more with no other in between. */
interface Streak {
  key: string;
  label: string;
  starts: number[];
  /** The content has been this since that time. */
  still?: { hash: string; since: number };
}

function inOrder(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  return Object.entries(value)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, field]) => [name, inOrder(field)]);
}

/** Equal for the same call. */
export function keyOf({ tool, input }: Pick<ToolCall, "tool" | "input">): string {
  const fields = typeof input === "object" && input !== null ? Object.entries(input) : [];
  const telling = fields.filter(([name]) => !DESCRIPTIONS.includes(name));
  return hashOf([tool, inOrder(telling.length > 0 ? Object.fromEntries(telling) : input)]);
}

/** Tells of a call that repeats while the worktree stays the same. It looks at the worktree only once a call repeats. */
export class Repeats {
  /** Settles when every call so far has been judged. */
  settled: Promise<void> = Promise.resolve();
  private streak: Streak | undefined;
  private told: Pulse["repeated"] = null;
  /** Repeats that come faster than the worktree can be read share one look. */
  private isDue = false;

  constructor(
    private readonly look: () => Promise<TreeState>,
    private readonly report: (run: Pulse["repeated"]) => void,
  ) {}

  /** Something new ends a run at once, since its result may be long in coming. Its whole input may not be known yet. */
  began(label: string): void {
    if (label !== this.streak?.label) this.startOver();
  }

  ended({ key, label, startedAt }: MadeCall): void {
    if (key !== this.streak?.key) {
      this.startOver({ key, label, starts: [startedAt] });
      return;
    }
    this.streak.starts.push(startedAt);
    if (!this.isDue) this.settled = this.settled.then(() => this.judge());
    this.isDue = true;
  }

  private startOver(streak?: Streak): void {
    this.streak = streak;
    this.tell(null);
  }

  private async judge(): Promise<void> {
    this.isDue = false;
    const { streak } = this;
    if (!streak || streak.starts.length < 2) return;
    const judged = [...streak.starts];
    const tree = await this.look().catch(() => undefined);
    if (streak !== this.streak) return;
    // A worktree that cannot be read is not known to be the same.
    if (!tree) return this.startOver();
    if (tree.hash !== streak.still?.hash) {
      // The first look has none to compare with, so the files' own times must say how far back it holds.
      const changedAfter = streak.still ? (judged.at(-1) ?? 0) : 0;
      streak.still = { hash: tree.hash, since: Math.max(tree.writtenAt, changedAfter) };
    }
    const { since } = streak.still;
    const starts = judged.filter((startedAt) => startedAt > since);
    this.tell(starts.length >= 2 ? { label: streak.label, count: starts.length, since: starts[0] ?? since } : null);
  }

  private tell(run: Pulse["repeated"]): void {
    if (run?.count !== this.told?.count || run?.since !== this.told?.since) this.report(run);
    this.told = run;
  }
}
