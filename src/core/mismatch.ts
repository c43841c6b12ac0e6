import type { Delivery } from "./delivery.ts";
import type { PullRequest } from "./forge.ts";
import { listOf, oneLine, shortCommit } from "./text.ts";

/** A fact on the forge that is not what Towline delivered, or is about to. */
export type Mismatch =
  | { kind: "repository" | "base"; number: number; found: string; wanted: string }
  /** With no `number` there is only the branch so far. With no `wanted`, Towline has never pushed to it. */
  | { kind: "head"; number: number | null; branch: string; found: string; wanted: string | null }
  | { kind: "duplicate"; number: number; others: number[] }
  /** `unnamed` was there before Towline pushed. `merged` cannot take the task's newer work. */
  | { kind: "closed" | "merged" | "unnamed"; number: number }
  | { kind: "lost"; number: number; why: string };

export interface Expected {
  delivery: Delivery;
  /** The repository that the branch is pushed to. */
  repo: string;
  target: string;
}

/** A push or a change of target whose outcome is not known yet may show either way. */
export function mismatchOf(pull: PullRequest, { delivery, repo, target }: Expected): Mismatch | undefined {
  const { number, state, head, base } = pull;
  const { branch, pushed, pushing } = delivery;
  if (state === "closed") return { kind: "closed", number };
  if (head.repo !== repo) return { kind: "repository", number, found: head.repo ?? "a deleted fork", wanted: repo };
  if (![pushed, pushing].includes(head.commit))
    return { kind: "head", number, branch, found: head.commit, wanted: pushed };
  if (state === "merged" && delivery.joins.some((join) => join.branch === base))
    return { kind: "lost", number, why: `it was merged into ${base}, which leads nowhere` };
  const isAimed = [target, delivery.target, delivery.retargeting].includes(base);
  return isAimed || state === "merged" ? undefined : { kind: "base", number, found: base, wanted: target };
}

/** The delivery's own among the pull requests from its branch, if it has one yet. */
export function choosePull(
  { number, dismissed, pushed, pushing }: Delivery,
  found: readonly PullRequest[],
): { pull: PullRequest | undefined } | { mismatch: Mismatch } {
  const candidates = found.filter((pull) => !dismissed.includes(pull.number)).toSorted((a, b) => a.number - b.number);
  const open = candidates.filter(({ state }) => state === "open");
  const pull = number === null ? (open[0] ?? candidates.at(-1)) : found.find((each) => each.number === number);
  if (!pull)
    return number === null ? { pull } : { mismatch: { kind: "lost", number, why: "it is not from the task's branch" } };
  const others = open.flatMap((each) => (each === pull ? [] : each.number));
  if (others.length > 0) {
    const [first = pull.number, ...rest] = pull.state === "open" ? [pull.number, ...others] : [...others, pull.number];
    return { mismatch: { kind: "duplicate", number: first, others: rest } };
  }
  // One that is found after a push is the one whose reply was lost, or a person's for the same commits.
  if (number !== null || (pushed ?? pushing) !== null) return { pull };
  return { mismatch: { kind: pull.state === "open" ? "unnamed" : pull.state, number: pull.number } };
}

export function describeMismatch(mismatch: Mismatch): string {
  const pull = `pull request #${mismatch.number}`;
  switch (mismatch.kind) {
    case "repository":
      return `${pull} is from ${mismatch.found}, and Towline pushes to ${mismatch.wanted}`;
    case "base":
      return `${pull} is to be merged into ${mismatch.found}, not ${mismatch.wanted}`;
    case "head": {
      const { number, branch, found, wanted } = mismatch;
      const own = wanted ? `, not at ${shortCommit(wanted)}, which Towline verified` : ", which Towline did not push";
      return `${number === null ? `the branch ${branch} on the forge` : pull} is at ${shortCommit(found)}${own}`;
    }
    case "duplicate":
      return `its branch has several pull requests: ${listOf([mismatch.number, ...mismatch.others].map((each) => `#${each}`))}`;
    case "closed":
      return `${pull} is closed`;
    case "merged":
      return `${pull} is merged already, and lacks this work`;
    case "unnamed":
      return `its branch has ${pull} already, which this plan did not open`;
    case "lost":
      return `${pull} cannot be used: ${oneLine(mismatch.why, 300)}`;
  }
}

export function explainMismatch(task: string, mismatch: Mismatch): { reason: string; fix: string } {
  const retry = `towline task retry ${task}`;
  const way = (advice: string, fix: string): { reason: string; fix: string } => ({
    reason: `${describeMismatch(mismatch)}; ${advice}`,
    fix,
  });
  const another = way("Towline can open another, from a new branch", `${retry} --pr new`);
  switch (mismatch.kind) {
    case "head":
      return mismatch.wanted
        ? way(
            "read the difference and adopt it, or leave it behind with `task retry --pr new`",
            `towline delivery diff ${task}`,
          )
        : another;
    case "base":
      return way("a retry sets that right", retry);
    case "closed":
      return way("a retry reopens it, and with `--pr new` opens another", retry);
    case "duplicate":
      return way("name the one to go on with", `${retry} --pr ${mismatch.number}`);
    case "unnamed":
      return way("name it to go on from its commits, or give `--pr new`", `${retry} --pr ${mismatch.number}`);
    default:
      return another;
  }
}
