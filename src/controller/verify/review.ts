import { afterFailure } from "../../core/decide.ts";
import { type Evidence, passingVerdict, reviewFailure } from "../../core/evidence.ts";
import type { Launch } from "../../core/launch.ts";
import { buildReviewPacket } from "../../core/review-packet.ts";
import { reviewerOf } from "../../core/reviewer.ts";
import { redact } from "../../core/secrets.ts";
import { commitsOf } from "../../core/stack.ts";
import type { Task, TaskChange } from "../../core/task.ts";
import { readDiff } from "../../git/history.ts";
import { currentEvidence, evidence, lastReview } from "../../store/evidence.ts";
import { launchesOf } from "../../store/launches.ts";
import { saidTo } from "../../store/messages.ts";
import { plans } from "../../store/plans.ts";
import type { Store } from "../../store/store.ts";
import { moveTask } from "../../store/transitions.ts";
import { repairNote } from "../collect.ts";
import { type Controller, siteOf } from "../controller.ts";
import { closeLaunch, launchHost } from "../launching.ts";
import { rulesOf } from "../rules.ts";
import { stillDue } from "../stack/footing.ts";
import { retireIfTroubled } from "./results.ts";
import { beginReview, endReview, retryReview } from "./reviewer-turn.ts";

const LARGEST_DIFF = 120_000;

/** Starts a review of the task's head. It is given the commit, so nothing that happens to the branch can move it. */
export async function startReview(controller: Controller, task: Task, machine: string): Promise<void> {
  const { store, environments } = controller;
  const site = siteOf(controller, task.base);
  const { parent, head } = commitsOf(task);
  const { contract } = task.spec;
  const [diff, rules] = await Promise.all([
    readDiff(site.mirror, parent, head, { stat: false, limit: LARGEST_DIFF }),
    rulesOf(site),
  ]);
  await launchHost(controller, () => {
    const now = stillDue(store, task);
    const agent = now && reviewerOf(now);
    if (!now || !agent || now.held || plans.get(store, now.plan).status !== "active") return undefined;
    const earlier = lastReview(store, task.id);
    const last = launchesOf(store, task.id).at(-1)?.progress.reviewed;
    const packet = buildReviewPacket({
      taskId: task.id,
      number: now.attempts + 1,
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
    return beginReview(controller, now, machine, {
      agent,
      packet: redact(packet, environments.secretsFor(task)),
      work: (turn) => ({ kind: "review", commit: head, turn, acceptance: contract.acceptance }),
    });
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

function takeReview(store: Store, task: Task, found: Evidence, review: NonNullable<Evidence["review"]>): void {
  const failure = reviewFailure(review);
  evidence.update(store, found.id, { review, verdict: failure ? "failed" : passingVerdict(found.jobs) });
  const change: TaskChange = failure
    ? afterFailure(task, failure)
    : { status: "verifying", next: { kind: "work" }, interruptions: 0 };
  moveTask(store, task, { ...change, retries: null }, failure ? repairNote(task, change) : `${review.by} approves`);
}
