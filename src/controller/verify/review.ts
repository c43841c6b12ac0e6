import type { Attempt, TurnEnd } from "../../core/attempt.ts";
import { describeFailure } from "../../core/cause.ts";
import { afterFailure, blocked, MAX_INTERRUPTIONS, withWorkDone } from "../../core/decide.ts";
import { type Evidence, passingVerdict, reviewFailure } from "../../core/evidence.ts";
import { explainCause } from "../../core/explain.ts";
import { explainWaitFor } from "../../core/explain-provider.ts";
import type { Launch } from "../../core/launch.ts";
import { isHalted } from "../../core/plan.ts";
import { buildReviewPacket } from "../../core/review-packet.ts";
import { reviewerOf } from "../../core/reviewer.ts";
import { redact, secretsOf } from "../../core/secrets.ts";
import { commitsOf } from "../../core/stack.ts";
import type { Task, TaskChange } from "../../core/task.ts";
import { oneLine } from "../../core/text.ts";
import { readDiff } from "../../git/history.ts";
import { attempts, withdrawAttempt } from "../../store/attempts.ts";
import { currentEvidence, evidence, lastReview } from "../../store/evidence.ts";
import { launchesOf } from "../../store/launches.ts";
import { saidTo } from "../../store/messages.ts";
import { plans } from "../../store/plans.ts";
import type { Store } from "../../store/store.ts";
import { moveTask } from "../../store/transitions.ts";
import { beginAttempt } from "../attempt.ts";
import { limitsOf } from "../budgets.ts";
import { repairNote } from "../collect.ts";
import { accountOn, type Controller, siteOf } from "../controller.ts";
import { closeLaunch, launchHost, unchanged } from "../launching.ts";
import { rulesOf } from "../rules.ts";
import { afterError } from "../unfinished.ts";
import { reviewWorktree } from "../worktrees.ts";
import { retireIfTroubled } from "./results.ts";

const LARGEST_DIFF = 120_000;

/** Starts a review of the task's head. It is given the commit, so nothing that happens to the branch can move it. */
export async function startReview(controller: Controller, task: Task, machine: string): Promise<void> {
  const { store, environments } = controller;
  const site = siteOf(controller, task.base);
  const { parent, head } = commitsOf(task);
  const { contract, settings } = task.spec;
  const [diff, rules] = await Promise.all([
    readDiff(site.mirror, parent, head, { stat: false, limit: LARGEST_DIFF }),
    rulesOf(site),
  ]);
  await launchHost(controller, () => {
    const now = unchanged(store, task);
    const agent = now && reviewerOf(now);
    if (!now || !agent || now.held || plans.get(store, now.plan).status !== "active") return undefined;
    const earlier = lastReview(store, task.id);
    const last = launchesOf(store, task.id).at(-1)?.progress.reviewed;
    const number = now.attempts + 1;
    const packet = buildReviewPacket({
      taskId: task.id,
      number,
      contract,
      brief: plans.get(store, task.plan).brief,
      parent,
      head,
      diff,
      checks:
        currentEvidence(store, now)?.jobs.flatMap(({ kind, command, problem }) =>
          kind === "setup" ? [] : { command, passed: !problem },
        ) ?? [],
      rules,
      earlier: earlier?.approved ? null : earlier,
      malformed: last && "problem" in last ? last.problem : null,
      said: saidTo(store, task.id),
    });
    const secrets = secretsOf({ ...environments.of(task.plan), ...settings.env });
    const turn = { agent, packet: redact(packet, secrets), resume: null, ...limitsOf(store, now) };
    return {
      purpose: "review",
      worktree: reviewWorktree(controller, now, machine),
      task: now,
      attempt: beginAttempt(store, now, "review", turn, machine).id,
      account: accountOn(controller, machine, { ...now, agent }),
      variables: { TOWLINE_ATTEMPT: String(number), TOWLINE_ATTEMPT_KIND: "review" },
      work: { kind: "review", commit: head, turn, acceptance: contract.acceptance },
    };
  });
}

export function concludeReview({ store }: Controller, launch: Launch): void {
  const { reviewed } = launch.progress;
  retireIfTroubled(store, launch);
  closeLaunch(store, launch, (task) => {
    const { attempt, turn } = endReview(store, launch);
    const found = currentEvidence(store, task);
    if (found?.head !== attempt.head) return;
    if (reviewed && "review" in reviewed)
      takeReview(store, task, found, { ...reviewed.review, by: attempt.agent.name, attempt: attempt.number });
    else retryReview(store, task, turn, launch, reviewed?.problem);
  });
}

export function endReview(store: Store, launch: Launch): { attempt: Attempt; turn: TurnEnd } {
  const attempt = attempts.get(store, launch.attempt);
  const turn = attempt.turn ?? { outcome: "interrupted", message: "Its host ended early." };
  if (launch.progress.turnStarted) attempts.update(store, attempt.id, { turn, endedAt: store.now() });
  else withdrawAttempt(store, attempt);
  return { attempt, turn };
}

function takeReview(store: Store, task: Task, found: Evidence, review: NonNullable<Evidence["review"]>): void {
  const failure = reviewFailure(review);
  evidence.update(store, found.id, { review, verdict: failure ? "failed" : passingVerdict(found.jobs) });
  const change: TaskChange = failure
    ? afterFailure(task, failure)
    : { status: "verifying", next: { kind: "work" }, interruptions: 0 };
  moveTask(store, task, { ...change, retries: null }, failure ? repairNote(task, change) : `${review.by} approves`);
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
