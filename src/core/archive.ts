import { explainCause } from "./explain.ts";
import type { ArchiveMode } from "./request.ts";
import { isDelivered, isLive, type Task } from "./task.ts";

/** One thing that keeps a task from being archived. */
export interface ArchiveObstacle {
  task: string;
  kind: "live" | "question" | "unknown" | "not-landed" | "not-finished" | "branch" | "head" | "dirt";
  /** Reads on from the task's id. */
  text: string;
  fix: string | null;
}

export interface ArchiveFacts {
  task: Task;
  /** A host other than that of a clean-up is at work for it. */
  hasHost: boolean;
  questions: number[];
  /** Messages that may or may not have reached its agent, and are still to be looked for. */
  doubts: string[];
}

/** How a task goes on record. Landing a whole plan gives up its cancelled tasks, and a replica never lands. */
export function modeFor({ status, replicaOf }: Task, mode: ArchiveMode, wholePlan: boolean): ArchiveMode {
  return mode === "landed" && (replicaOf !== null || (wholePlan && status === "cancelled")) ? "abandoned" : mode;
}

/** The obstacles that the store can show. Those in a worktree are found apart. */
export function obstaclesOf({ task, hasHost, questions, doubts }: ArchiveFacts, mode: ArchiveMode): ArchiveObstacle[] {
  const { id, status, block, landingDoubt } = task;
  const found: ArchiveObstacle[] = [];
  const add = (kind: ArchiveObstacle["kind"], text: string, fix: string | null): void =>
    void found.push({ task: id, kind, text, fix });
  const cancel = `towline task cancel ${id}`;
  if (mode === "forced") {
    if (!isDelivered(status) && status !== "cancelled")
      add(
        "not-finished",
        `is ${status}, and --force is only for a task that is delivered, landed or cancelled`,
        cancel,
      );
    return found;
  }
  if (isLive(status) || hasHost) add("live", "has an attempt or a check running", cancel);
  if (block?.cause.kind === "opened") add("live", "is open by hand", `towline task reconcile ${id}`);
  for (const question of questions) add("question", `has the open question ${question}`, cancel);
  if (block?.cause.kind === "stray" || block?.cause.kind === "disagreement")
    add("unknown", `has an unknown outcome: ${explainCause(id, block.cause).reason}`, cancel);
  for (const message of doubts)
    add("unknown", `may or may not have been given the message ${message}`, `towline task reconcile ${id}`);
  if (mode === "landed" && task.landed === null) {
    const why = {
      reverted: "has been reverted",
      unknown: "is not proved to have landed",
      none: `is ${status}, and has not landed`,
    };
    add(
      "not-landed",
      why[landingDoubt ?? "none"],
      status === "delivered" ? `towline land ${id}` : `towline archive ${id} --abandon`,
    );
  }
  return found;
}

export function describeObstacles(obstacles: readonly ArchiveObstacle[], limit = 100): string {
  const lines = obstacles
    .slice(0, limit)
    .flatMap(({ task, text, fix }) => [`  ${task} ${text}`, ...(fix ? [`    Fix: ${fix}`] : [])]);
  return [
    ...lines,
    ...(obstacles.length > limit ? [`  … and ${obstacles.length - limit} more, which --json lists.`] : []),
  ].join("\n");
}
