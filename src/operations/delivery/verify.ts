import { needsPerson } from "../../core/ci.ts";
import { retried } from "../../core/decide.ts";
import type { Delivery, ForgeLink } from "../../core/delivery.ts";
import { headOn, NOTE_MARKER, openAdoption, reportOf, voided } from "../../core/delivery.ts";
import { TowlineError } from "../../core/errors.ts";
import type { PullRequest } from "../../core/forge.ts";
import { keyOf } from "../../core/issue.ts";
import { choosePull, describeMismatch, mismatchOf } from "../../core/mismatch.ts";
import type { Task } from "../../core/task.ts";
import { listOf, shortCommit } from "../../core/text.ts";
import { changeDelivery, deliveries, expectedOf, tasksIn } from "../../store/deliveries.ts";
import { leaveDelivered, takeMismatch } from "../../store/delivery-turns.ts";
import type { Store } from "../../store/store.ts";
import { tasks } from "../../store/tasks.ts";
import { moveTask } from "../../store/transitions.ts";
import type { Context } from "../context.ts";
import { taskField } from "../find.ts";
import { openLink, requireTokenFor } from "../forge.ts";
import type { Outcome } from "../operation.ts";
import { operation, STEERING } from "../operation.ts";
import { repositoriesOf } from "../repositories.ts";
import { changePlan } from "../ring.ts";
import { refusal, refuseIfFinal } from "../task/outcome.ts";
import type { DeliveryShown } from "./read.ts";
import { findDelivery, showDelivery } from "./read.ts";

/** What the forge shows of a delivery now. */
async function readBack(
  context: Context,
  task: Task,
  delivery: Delivery,
  link: ForgeLink,
): Promise<{ found: PullRequest[]; lostNotes: string[] }> {
  const { store } = context;
  const opened = await openLink(context, repositoriesOf(context, task.base).project, link);
  requireTokenFor(opened, "Verifying a delivery");
  const { forge } = opened;
  const found = await forge.findPullRequests(headOn(link, delivery.branch));
  const lostNotes: string[] = [];
  for (const { issue } of tasksIn(store, delivery)) {
    const written = issue && delivery.notes[keyOf(issue)];
    if (written && !(await forge.findNote(issue, NOTE_MARKER))?.body.includes(written.text))
      lostNotes.push(keyOf(issue));
  }
  return { found, lostNotes };
}

export const verify = operation({
  input: { task: taskField },
  positionals: ["task"],
  details:
    "It reads the repository, head, base and uniqueness of the pull request, and the note. A contrary fact voids the verification, blocks the task and exits with 1. If all is well again, a task that the forge had blocked goes on, and checks that were overdue get new time.",
  example: "towline delivery verify tags/search",
  roles: STEERING,
  async run(input, context): Promise<DeliveryShown & Outcome> {
    const { store } = context;
    const { task, delivery, link } = await findDelivery(context, input.task);
    if (task.status === "archived") refuseIfFinal(task);
    if (delivery.url === null) throw refusal(task, "has no pull request yet");
    const { found, lostNotes } = await readBack(context, task, delivery, link);
    const problem = await changePlan(context, task.plan, () => {
      const now = deliveries.get(store, delivery.id);
      if (now.pushed !== delivery.pushed || now.number !== delivery.number)
        throw refusal(task, "was published anew while it was being read", `towline delivery verify ${task.id}`);
      return takeFacts(store, now, found, lostNotes);
    });
    const shown = showDelivery(store, task.id);
    if (problem)
      throw new TowlineError(
        "refused",
        `The delivery of ${task.id} is not as it was verified: ${problem}.`,
        shown.fix,
        shown,
      );
    return {
      ...shown,
      message: `Pull request #${delivery.number} is as Towline delivered it.`,
      next: `towline delivery show ${task.id}`,
    };
  },
});

/** Gives what contradicts the delivery, if anything does. */
function takeFacts(
  store: Store,
  delivery: Delivery,
  found: readonly PullRequest[],
  lostNotes: readonly string[],
): string | undefined {
  const { id, number } = delivery;
  const chosen = choosePull(delivery, found);
  const pull = found.find((each) => each.number === number);
  if (pull)
    changeDelivery(store, id, {
      reported: reportOf(pull, store.now()),
      ...(pull.state === "open" && { watched: true }),
    });
  const mismatch = "mismatch" in chosen ? chosen.mismatch : pull && mismatchOf(pull, expectedOf(store, delivery));
  const owner = tasks.get(store, delivery.task);
  if (mismatch) {
    const isAdopted = mismatch.kind === "head" && openAdoption(delivery)?.candidate === mismatch.found;
    if (!isAdopted) takeMismatch(store, delivery, mismatch);
    return describeMismatch(mismatch);
  }
  if (lostNotes.length > 0 && owner.status === "delivered") {
    const why = `the note on ${listOf(lostNotes)} is gone or changed`;
    const notes = Object.fromEntries(Object.entries(delivery.notes).filter(([issue]) => !lostNotes.includes(issue)));
    changeDelivery(store, id, { ...voided(delivery, why), notes });
    leaveDelivered(store, owner, { status: "verifying" }, why);
    return `${why}, and is being written again`;
  }
  if (needsPerson(delivery.ci.verdict))
    changeDelivery(store, id, { ci: { ...delivery.ci, since: store.now(), reruns: [], verdict: null } });
  if (owner.block?.cause.kind === "delivery")
    moveTask(store, owner, retried(owner), "Its pull request is as it should be again.");
  const isVerified = !pull || [delivery.verifications.at(-1)?.head, delivery.published].includes(pull.head.commit);
  return isVerified ? undefined : `it is at ${shortCommit(pull.head.commit)}, which has not been verified`;
}
