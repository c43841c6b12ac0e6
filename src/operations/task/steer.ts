import { explainCause } from "../../core/explain.ts";
import { branchOf, isDelivered, isLive, type Task } from "../../core/task.ts";
import { shortCommit } from "../../core/text.ts";
import { diffHash } from "../../git/history.ts";
import { recordEvidence } from "../../store/attempts.ts";
import { lastEventId } from "../../store/events.ts";
import { openLaunchOf } from "../../store/launches.ts";
import { cancelTask, redirectTask } from "../../store/redirect.ts";
import { moveTask, tasks } from "../../store/tasks.ts";
import { worktreeOf } from "../../store/worktrees.ts";
import { findTask, taskField } from "../find.ts";
import { operation, STEERING, text, USER_ONLY } from "../operation.ts";
import { awaitEffect, changePlan } from "../ring.ts";
import { effectOnDescendants, whatWasKept } from "./kept.ts";
import { goesOn, outcomeOf, refusal } from "./outcome.ts";
import { mirrorOf } from "./output.ts";
import { commitByHand } from "./worktree.ts";

export const hold = operation({
  input: { task: taskField },
  positionals: ["task"],
  details: "An attempt that is running finishes, and no other starts until `towline task release`.",
  example: "towline task hold tags/search",
  roles: STEERING,
  async run(input, context) {
    const { store } = context;
    const { id } = await findTask(context, input.task);
    const { status } = store.write(() => {
      const task = tasks.get(store, id);
      if (isDelivered(task.status) || task.status === "cancelled")
        throw refusal(task, `is ${task.status}, so there is nothing to hold`);
      return moveTask(store, task, { status: task.status, held: true });
    });
    const message = isLive(status)
      ? `${id} is ${status} and will finish that. It starts no other attempt.`
      : `${id} is held.`;
    return outcomeOf(store, id, [message], `towline task release ${id}`);
  },
});

export const release = operation({
  input: { task: taskField },
  positionals: ["task"],
  example: "towline task release tags/search",
  roles: STEERING,
  async run(input, context) {
    const { id, plan, held } = await findTask(context, input.task);
    if (!held) return outcomeOf(context.store, id, [`${id} was not held.`], null);
    await changePlan(context, plan, (store) => tasks.update(store, id, { held: false }));
    return goesOn(context.store, id, [`${id} is released.`]);
  },
});

export const cancel = operation({
  input: { task: taskField },
  positionals: ["task"],
  details:
    "Its worktree stays, and its work is also saved to a ref under refs/towline/saved/. `towline task retry` takes it up again.",
  example: "towline task cancel tags/search",
  roles: STEERING,
  async run(input, context) {
    const { store } = context;
    const { id, plan } = await findTask(context, input.task);
    const since = lastEventId(store, plan);
    const task = await changePlan(context, plan, () => {
      const before = tasks.get(store, id);
      if (before.status !== "cancelled") cancelTask(store, before, "It was cancelled.");
      return before;
    });
    await awaitEffect(context, plan, "its processes to end and its work to be saved", () => {
      const worktree = worktreeOf(store, task);
      return !openLaunchOf(store, id) && (!worktree?.owed || worktree.warning !== null);
    });
    const effects = effectOnDescendants(store, task, "it is retried, or removed from the plan");
    const lines = [
      `Cancelled ${id}.`,
      ...whatWasKept(store, plan, since, id),
      ...(effects.length > 0 ? effects : ["No task waits for it."]),
    ];
    return outcomeOf(store, id, lines, null);
  },
});

/** The commit that a person may pass, and what they would pass it over. */
function acceptable(task: Task): { parent: string; head: string; despite: string } {
  const { id, block, parent, head } = task;
  if (!block) throw refusal(task, `is ${task.status}, and only a blocked task can be accepted`);
  const { reason, fix } = explainCause(id, block.cause);
  if (!head || !parent) throw refusal(task, `has no commit to accept: ${reason}`, fix ?? undefined);
  const { cause } = block;
  const isWhole =
    cause.kind === "no-change" ||
    cause.kind === "impossible" ||
    (cause.kind === "failed" && cause.failure.kind !== "commit");
  if (!isWhole) throw refusal(task, `cannot be accepted as it is: ${reason}`, fix ?? undefined);
  return { parent, head, despite: cause.kind === "no-change" ? "the agent changed nothing" : reason };
}

export const accept = operation({
  input: { task: taskField, reason: text("Why, for the record") },
  positionals: ["task"],
  details: "The task is delivered as it stands, labelled as accepted rather than verified, and its dependents go on.",
  example: 'towline task accept tags/search --reason "that test is flaky"',
  roles: USER_ONLY,
  async run(input, context) {
    const { store } = context;
    const seen = await findTask(context, input.task);
    const { id, plan } = seen;
    const { parent, head, despite } = acceptable(seen);
    const byHand = await commitByHand(context, seen);
    if (byHand)
      throw refusal(
        seen,
        `has a commit in its worktree, ${shortCommit(byHand)}, that accepting would leave out`,
        `towline task reconcile ${id}`,
      );
    const mirror = mirrorOf(context, seen);
    const [hash, by] = await Promise.all([diffHash(mirror, parent, head), mirror.ask(["config", "user.name"])]);
    await changePlan(context, plan, () => {
      const task = tasks.get(store, id);
      if (acceptable(task).head !== head)
        throw refusal(task, "has a new commit; look at that first", `towline task diff ${id}`);
      const acceptance = { by: by ?? "the user", despite, note: input.reason ?? null };
      recordEvidence(store, task, { verdict: "accepted", jobs: [], diffHash: hash, acceptance });
      redirectTask(store, task, { status: "verifying", next: { kind: "work" } }, `accepted, although ${despite}`);
    });
    await awaitEffect(context, plan, "its delivery", () => tasks.get(store, id).status !== "verifying");
    const task = tasks.get(store, id);
    if (task.block) {
      const { reason, fix } = explainCause(id, task.block.cause);
      throw refusal(task, `is accepted, and could not be delivered: ${reason}`, fix ?? undefined);
    }
    return outcomeOf(
      store,
      id,
      [`Accepted ${id} at ${shortCommit(head)}, although ${despite}.`, `It is delivered on ${branchOf(task)}.`],
      `towline plan show ${plan} --watch`,
    );
  },
});
