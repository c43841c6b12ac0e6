import type { Marks } from "./stack.ts";
import type { Task } from "./task.ts";

export type Proof =
  /** `commit` is the base's first that holds the work. */
  | { state: "landed"; commit: string }
  /** The base holds this earlier head, and not what came after. */
  | { state: "partly"; head: string }
  | { state: "absent" | "unknown" | "reverted" };

/** A task that may be in its base. */
export interface Claimant {
  id: string;
  parent: string;
  head: string;
  builtOn: Marks;
  /** What it has delivered before, newest first. */
  earlier: { parent: string; head: string }[];
  /** What was found when it was last looked for, and a name for that look. */
  last: Proof;
  lookedAt: string | null;
}

/** A task that is to be merged into its base. */
export interface Lander {
  id: string;
  parent: string;
  head: string;
  /** Its head may be in the base's history, and its work is not. */
  reverted: boolean;
  /** Its parent is a join, which may hold the resolution of a conflict between earlier tasks. */
  onJoin: boolean;
  message: string;
}

/** How one task gets into the base. */
export interface LandingStep {
  task: string;
  head: string;
  /** The base's commit once the task is in it. */
  commit: string;
}

/** The commits that would take one base from where it is to holding the tasks. */
export interface Landing {
  base: number;
  from: string;
  to: string;
  steps: LandingStep[];
  combination: number;
}

/** The commits of the base that these tasks' stacks stand on. */
export function footsOf(order: readonly Task[]): string[] {
  const ids = new Set(order.map(({ id }) => id));
  const lowest = order.filter(({ builtOn }) => Object.keys(builtOn).every((need) => !ids.has(need)));
  return [...new Set(lowest.flatMap(({ parent }) => parent ?? []))];
}
