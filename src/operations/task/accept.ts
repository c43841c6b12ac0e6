import { describeFailure, isAcceptable } from "../../core/cause.ts";
import { describeFinding, type GuardFinding, guardFailure } from "../../core/evidence.ts";
import { explainCause } from "../../core/explain.ts";
import { commitsOf } from "../../core/stack.ts";
import type { Task } from "../../core/task.ts";
import { shortCommit } from "../../core/text.ts";
import { changeSource } from "../../git/changed-files.ts";
import { diffHash } from "../../git/history.ts";
import { inspectChange } from "../../guards/inspect.ts";
import { changeDelivery, deliveryOf } from "../../store/deliveries.ts";
import { isBlockedByForge } from "../../store/delivery-turns.ts";
import { currentEvidence, recordEvidence } from "../../store/evidence.ts";
import { redirectTask } from "../../store/redirect.ts";
import { tasks } from "../../store/tasks.ts";
import type { Context } from "../context.ts";
import { asWork, findTask, taskField } from "../find.ts";
import { operation, text, USER_ONLY } from "../operation.ts";
import { repositoriesOf } from "../repositories.ts";
import { awaitEffect, changePlan } from "../ring.ts";
import { acceptChecks } from "./accept-checks.ts";
import { outcomeOf, refusal } from "./outcome.ts";
import { commitByHand } from "./worktree.ts";

/** The commit that a person may pass, and what they would pass it over. */
function acceptable(task: Task): { parent: string; head: string; despite: string } {
  const { id, block, parent, head } = task;
  if (!block) throw refusal(task, `is ${task.status}, and only a blocked task can be accepted`);
  const { reason, fix } = explainCause(id, block.cause);
  if (!head || !parent) throw refusal(task, `has no commit to accept: ${reason}`, fix ?? undefined);
  const { cause } = block;
  if (!isAcceptable(cause) || task.conflict)
    throw refusal(task, `cannot be accepted as it is: ${reason}`, fix ?? undefined);
  if (cause.kind === "no-change") return { parent, head, despite: "the agent changed nothing" };
  return { parent, head, despite: "failure" in cause ? describeFailure(cause.failure) : reason };
}

/**
 * A commit whose agent failed has not been through the guards. What they find is put to the user
 * before it can be passed.
 */
async function guard(context: Context, task: Task, hash: string): Promise<GuardFinding[]> {
  const { store } = context;
  const known = currentEvidence(store, task)?.guards;
  if (known) return known;
  const { parent, head } = commitsOf(task);
  const guards = await inspectChange(
    await changeSource(repositoriesOf(context, task.base).mirror, parent, head),
    task.spec.contract,
  );
  const failure = guardFailure(guards);
  if (!failure) return guards;
  store.write(() => {
    if (tasks.get(store, task.id).head === head)
      recordEvidence(store, task, {
        verdict: "failed",
        jobs: [],
        guards,
        review: null,
        diffHash: hash,
        acceptance: null,
      });
  });
  throw refusal(
    task,
    `was not accepted, since ${describeFailure(failure)}. Accept it again if that is meant`,
    `towline task accept ${task.id}`,
  );
}

export const accept = operation({
  input: { task: taskField, reason: text("Why, for the record") },
  positionals: ["task"],
  details:
    "The task is delivered as it stands, labelled as accepted rather than verified, and its dependents go on. A delivered task has its pull request passed in spite of checks that no repair can mend.",
  example: 'towline task accept tags/search --reason "that test is flaky"',
  roles: USER_ONLY,
  async run(input, context) {
    const { store } = context;
    const seen = asWork(await findTask(context, input.task));
    const { id, plan } = seen;
    if (seen.status === "delivered" && deliveryOf(store, seen)?.number)
      return acceptChecks(context, seen, input.reason);
    const { parent, head, despite } = acceptable(seen);
    const byHand = await commitByHand(context, seen);
    if (byHand)
      throw refusal(
        seen,
        `has a commit in its worktree, ${shortCommit(byHand)}, that accepting would leave out`,
        `towline task reconcile ${id}`,
      );
    const { mirror } = repositoriesOf(context, seen.base);
    const [hash, by] = await Promise.all([diffHash(mirror, parent, head), mirror.ask(["config", "user.name"])]);
    const guards = await guard(context, seen, hash);
    await changePlan(context, plan, () => {
      const task = tasks.get(store, id);
      if (acceptable(task).head !== head)
        throw refusal(task, "has a new commit; look at that first", `towline task diff ${id}`);
      const acceptance = { by: by ?? "the user", despite, note: input.reason ?? null };
      const { jobs = [], review = null } = currentEvidence(store, task) ?? {};
      recordEvidence(store, task, { verdict: "accepted", jobs, guards, review, diffHash: hash, acceptance });
      const delivery = isBlockedByForge(task) ? deliveryOf(store, task) : undefined;
      if (delivery) changeDelivery(store, delivery.id, { ci: { ...delivery.ci, accepted: delivery.pushed } });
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
      [
        `Accepted ${id} at ${shortCommit(head)}, although ${despite}.`,
        ...(guards.length > 0
          ? ["That passes what the guards found:", ...guards.map((finding) => `  ${describeFinding(finding)}`)]
          : []),
        task.status === "delivered" ? `It is delivered on ${task.branch}.` : `It is ${task.status}.`,
      ],
      `towline plan show ${plan} --watch`,
    );
  },
});
