import { explainBlock } from "../../core/explain.ts";
import { AWAITING_REPLICAS, hasPassed, stepAfter } from "../../core/replica.ts";
import type { Choice } from "../../core/replication.ts";
import { commitsOf } from "../../core/stack.ts";
import { agentOf, type Task, type TaskChange } from "../../core/task.ts";
import { listOf, oneLine } from "../../core/text.ts";
import { attempts, closingSummary } from "../../store/attempts.ts";
import { noteTouches, touchesOf } from "../../store/collisions.ts";
import { currentEvidence, recordEvidence } from "../../store/evidence.ts";
import { dropReplicas, endReplica, redirectTask } from "../../store/redirect.ts";
import { passMailOn } from "../../store/replica-mail.ts";
import { openReplicasOf, replicatingTasks } from "../../store/replicas.ts";
import type { Store } from "../../store/store.ts";
import { isAsStored } from "../../store/stored.ts";
import { tasks } from "../../store/tasks.ts";
import { moveTask } from "../../store/transitions.ts";
import { oweWorktree } from "../../store/worktrees.ts";

const ANEW = { repairsUsed: 0, interruptions: 0, retries: null, wait: null } as const;

/** Brings each of a plan's tasks in line with its replicas, whatever has moved those. Says whether any changed. */
export function followReplicas(store: Store, plan: string): boolean {
  return replicatingTasks(store, plan).filter((task) => follow(store, task) !== undefined).length > 0;
}

/** A redirection also ends a reviewer who is choosing among commits that no longer stand. */
function follow(store: Store, task: Task): Task | undefined {
  if (task.head !== null || task.status === "landed") return dropReplicas(store, task, "its task has other work");
  passMailOn(store, task);
  const step = stepAfter(task.spec.settings, openReplicasOf(store, task));
  switch (step.kind) {
    case "wait":
      return task.wait?.kind === "replicas"
        ? undefined
        : redirectTask(store, task, AWAITING_REPLICAS, "it waits for its replicas again");
    case "fail": {
      const block = { cause: step.cause, during: "working" } as const;
      // As it would come back from the store.
      if (isAsStored(task.block, block)) return undefined;
      return redirectTask(store, task, { status: "blocked", block }, explainBlock(task.id, block).reason);
    }
    case "take":
      return takeReplica(store, task, step.replica, { by: null, reason: step.reason });
    case "synthesis":
      return beginSynthesis(store, task, step.passed);
    case "pick":
      return task.wait?.kind === "replicas" || task.block?.cause.kind === "replicas"
        ? moveTask(store, task, { status: "ready" })
        : undefined;
  }
}

/** Makes a replica's commit the task's own, to be verified as any other. */
export function takeReplica(
  store: Store,
  task: Task,
  replica: Task,
  { by, reason }: { by: string | null; reason: string },
): Task {
  const agent = agentOf(replica);
  const { head } = commitsOf(replica);
  const text = `${by ? `${by} picks` : "it takes"} ${replica.shortId} (${agent.name}). ${oneLine(reason, 300)}`.trim();
  const change = { status: "verifying", next: { kind: "work" }, head, changes: replica.changes } as const;
  const choice = { kind: "pick", replica: replica.id, agent, by, reason } as const;
  const after = choose(store, task, choice, { ...change, takenOn: replica.takenOn }, text);
  recordWork(store, after, replica);
  noteTouches(store, after, head, touchesOf(store, replica.id));
  // It has a worktree if it resolved a join.
  oweWorktree(store, after, "update");
  const found = currentEvidence(store, replica);
  if (found?.verdict === "accepted") {
    const { verdict, jobs, guards, review, diffHash, acceptance } = found;
    recordEvidence(store, after, { verdict, jobs, guards, review, diffHash, acceptance });
  }
  return after;
}

/** A repair, a dependent and a pull request are told of a task's attempts. Its usage stays with the replica. */
function recordWork(store: Store, task: Task, replica: Task): void {
  const number = task.attempts + 1;
  attempts.insert(store, {
    task: task.id,
    number,
    kind: "work",
    epoch: task.epoch,
    agent: agentOf(replica),
    session: null,
    contract: task.spec.contract,
    ...commitsOf(replica),
    packet: "",
    handover: null,
    turn: { outcome: "finished", summary: closingSummary(store, replica) },
    startedAt: replica.createdAt,
    endedAt: replica.since,
  });
  tasks.update(store, task.id, { attempts: number });
}

function beginSynthesis(store: Store, task: Task, passed: readonly Task[]): Task {
  const choice = { kind: "synthesis", replicas: passed.map(({ id }) => id) } satisfies Choice;
  const text = `${agentOf(task).name} is to combine ${listOf(passed.map(({ shortId }) => shortId))}`;
  return choose(store, task, choice, { status: "ready", next: { kind: "synthesis" } }, text);
}

function choose(store: Store, task: Task, choice: Choice, change: TaskChange, text: string): Task {
  const replicas = openReplicasOf(store, task);
  const replication = { replicas: replicas.map(({ id }) => id), choice };
  const after = redirectTask(store, task, { ...ANEW, ...change, replication }, text);
  for (const replica of replicas) {
    const { id, block } = replica;
    if (choice.kind === "pick" && choice.replica === id)
      endReplica(store, replica, { kind: "picked", reason: `its work goes on as ${task.shortId}` });
    else if (block) endReplica(store, replica, { kind: "failed", reason: explainBlock(id, block).reason });
    else if (!hasPassed(replica)) endReplica(store, replica, { kind: "dropped", reason: "it was cancelled" });
    else if (choice.kind === "pick") endReplica(store, replica, { kind: "passed", reason: "another was picked" });
    else endReplica(store, replica, { kind: "combined", reason: `its work went to the synthesis of ${task.shortId}` });
  }
  return after;
}
