import { groupBy } from "./groups.ts";
import type { MachineState } from "./machine.ts";
import { LOCAL } from "./machine.ts";
import { listOf } from "./text.ts";

/** One machine, as it stands for one piece of work. */
export interface Candidate {
  name: string;
  state: MachineState;
  /** Why its server cannot be reached, if it cannot. */
  outage: string | null;
  draining: boolean;
  labels: readonly string[];
  slots: number;
  used: number;
  /** What it lacks for this work, reading on from its name. Undefined while it is being asked. */
  lacks: string | null | undefined;
  /** The account that the agent would use there can take a turn now. */
  hasRoom: boolean;
  /** A worktree that is set up for this work is idle there, or failing that it has the project. */
  warmth: number;
}

export interface Workload {
  labels: readonly string[];
  /** The machine that holds the task's worktree, and whether that has work which is nowhere else. */
  home?: { machine: string; holdsWork: boolean };
}

export type Placement =
  | { machine: string }
  /** `full` machines will have a slot. With `unknown`, one that may fit has not answered. */
  | { wait: "full" | "unknown" }
  | { refusal: string };

function objectionTo(
  { name, state, outage, draining, labels, slots, lacks }: Candidate,
  wanted: readonly string[],
): string | null {
  const missing = wanted.filter((label) => label !== name && !labels.includes(label));
  if (missing.length > 0) return `lacks the label ${listOf(missing)}`;
  if (state === "incompatible") return "runs a Towline that does not fit this one";
  if (state === "lost") return "has lost its lease";
  if (state === "cut-off") return `is cut off${outage ? ` (${outage})` : ""}`;
  if (draining) return "is draining";
  return slots === 0 ? "has no slots" : (lacks ?? null);
}

function refusalOf(candidates: readonly Candidate[], labels: readonly string[]): string {
  const groups = groupBy(candidates, (each) => objectionTo(each, labels));
  const parts = [...groups].map(([why, some]) =>
    some.length > 1 ? `each of ${listOf(some.map(({ name }) => name))} ${why}` : `${some[0]?.name} ${why}`,
  );
  return parts.join("; ");
}

/**
 * Where a piece of work goes. A task stays with its worktree and session for as long as that machine may be there,
 * unless it could go on elsewhere with nothing left behind.
 */
export function place({ labels, home }: Workload, candidates: readonly Candidate[]): Placement {
  const own = candidates.find(({ name }) => name === home?.machine);
  if (own && own.state !== "lost") {
    const isCutOff = own.state === "cut-off" || own.state === "incompatible";
    const isBound = home?.holdsWork || isCutOff || !objectionTo(own, labels);
    if (isBound) return choose(labels, [{ ...own, draining: false, labels, slots: Math.max(1, own.slots) }]);
  }
  return choose(labels, candidates);
}

function choose(labels: readonly string[], candidates: readonly Candidate[]): Placement {
  const possible = candidates.filter((each) => !objectionTo(each, labels));
  if (possible.length === 0) return { refusal: refusalOf(candidates, labels) };
  const known = possible.filter(({ state, lacks }) => state === "live" && lacks !== undefined);
  // An answer is a moment away, and without it the first tasks would all go to whichever machine gave its own first.
  if (known.length === 0 || possible.some(({ state, lacks }) => state === "live" && lacks === undefined))
    return { wait: "unknown" };
  // When no account has room, any machine will do: admission then has the task wait for that account.
  const usable = known.some(({ hasRoom }) => hasRoom) ? known.filter(({ hasRoom }) => hasRoom) : known;
  const [best] = usable
    .filter(({ used, slots }) => used < slots)
    .sort((a, b) => a.used - b.used || b.warmth - a.warmth || Number(a.name === LOCAL) - Number(b.name === LOCAL));
  return best ? { machine: best.name } : { wait: "full" };
}
