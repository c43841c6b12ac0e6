import type { Attempt, TurnEnd } from "../../core/attempt.ts";
import { describeFailure } from "../../core/cause.ts";
import { blocked, MAX_INTERRUPTIONS, withWorkDone } from "../../core/decide.ts";
import type { AgentSpec } from "../../core/definition.ts";
import { explainCause } from "../../core/explain.ts";
import { explainWaitFor } from "../../core/explain-provider.ts";
import type { Launch } from "../../core/launch.ts";
import { isHalted } from "../../core/plan.ts";
import type { Task, TaskChange } from "../../core/task.ts";
import { oneLine } from "../../core/text.ts";
import type { TurnRequest, Work } from "../../host/protocol.ts";
import { attempts, withdrawAttempt } from "../../store/attempts.ts";
import { plans } from "../../store/plans.ts";
import type { Store } from "../../store/store.ts";
import { moveTask } from "../../store/transitions.ts";
import { attemptVariables, beginAttempt } from "../attempt.ts";
import { limitsOf } from "../budgets.ts";
import { accountOn, type Controller } from "../controller.ts";
import type { LaunchRequest } from "../launching.ts";
import { afterError } from "../unfinished.ts";
import { reviewWorktree } from "../worktrees.ts";

// What reviewing a commit and picking among replicas have in common.

interface ReviewerTurn {
  agent: AgentSpec;
  /** Its secrets must be redacted already. */
  packet: string;
  work(turn: TurnRequest): Work;
}

/** Stores a reviewer's turn as the task's next attempt, and says what its host is to do. */
export function beginReview(
  controller: Controller,
  task: Task,
  machine: string,
  { agent, packet, work }: ReviewerTurn,
): LaunchRequest {
  const { store } = controller;
  const turn = { agent, packet, resume: null, ...limitsOf(store, task) };
  const worktree = reviewWorktree(controller, task, machine);
  const { id, number } = beginAttempt(store, task, "review", turn, machine);
  return {
    purpose: "review",
    worktree,
    task,
    attempt: id,
    account: accountOn(controller, machine, { ...task, agent }),
    variables: attemptVariables(number, "review"),
    work: work(turn),
  };
}

export function endReview(store: Store, launch: Launch): { attempt: Attempt; turn: TurnEnd } {
  const attempt = attempts.get(store, launch.attempt);
  const turn = attempt.turn ?? { outcome: "interrupted", message: "Its host ended early." };
  if (launch.progress.turnStarted) attempts.update(store, attempt.id, { turn, endedAt: store.now() });
  else withdrawAttempt(store, attempt);
  return { attempt, turn };
}

/** A review that gave no verdict uses up no repair, and passes nothing. `problem` is what was wrong with its answer. */
export function retryReview(
  store: Store,
  seen: Task,
  turn: TurnEnd,
  { progress, account, halt }: Launch,
  problem: string | undefined,
): void {
  const task = withWorkDone({ ...seen, next: { ...seen.next, retry: false } });
  const { obstacle } = progress;
  const message = obstacle
    ? explainCause(task.id, obstacle).reason
    : problem !== undefined
      ? problem
      : turn.outcome === "failed"
        ? describeFailure(turn.failure)
        : "message" in turn
          ? turn.message
          : "it gave no answer";
  const change = ((): TaskChange => {
    if (turn.outcome === "errored") return afterError(store, task, turn, account);
    const isPlanned =
      halt !== null || (turn.outcome === "interrupted" && turn.atCostLimit) || isHalted(plans.get(store, task.plan));
    const interruptions = task.interruptions + Number(!isPlanned);
    return interruptions > MAX_INTERRUPTIONS
      ? blocked(task, { kind: "unreviewed", message })
      : { status: seen.status, interruptions };
  })();
  const text = change.wait
    ? explainWaitFor({ ...task, ...change }, change.wait, store.now())
    : `the review gave no verdict: ${oneLine(message, 300)}`;
  moveTask(store, seen, { next: task.next, ...change }, change.block ? undefined : text);
}
