import { retried } from "../../core/decide.ts";
import type { Adoption, Delivery, ForgeLink } from "../../core/delivery.ts";
import { voided } from "../../core/delivery.ts";
import { TowlineError } from "../../core/errors.ts";
import { describeMismatch } from "../../core/mismatch.ts";
import type { Task } from "../../core/task.ts";
import { shellWord, shortCommit } from "../../core/text.ts";
import { diffHash, readDiff } from "../../git/history.ts";
import { changeDelivery, deliveries } from "../../store/deliveries.ts";
import { isBlockedByForge, leaveDelivered } from "../../store/delivery-turns.ts";
import { tasks } from "../../store/tasks.ts";
import { moveTask } from "../../store/transitions.ts";
import { hashOf } from "../../system/hash.ts";
import type { Context } from "../context.ts";
import { taskField } from "../find.ts";
import { openLink, withCommits } from "../forge.ts";
import type { Outcome } from "../operation.ts";
import { operation, requiredText, STEERING, USER_ONLY } from "../operation.ts";
import { LARGEST_DIFF, repositoriesOf } from "../repositories.ts";
import { changePlan } from "../ring.ts";
import { goesOn, refusal, refuseIfFinal } from "../task/outcome.ts";
import type { DeliveryShown } from "./read.ts";
import { findDelivery, showDelivery } from "./read.ts";

export interface Candidate {
  id: string;
  /** The commit that Towline pushed, and the one that is there now. */
  verified: string;
  candidate: string;
  diff: string;
  /** Of the two commits and all that differs between them. Null when they are the same. */
  hash: string | null;
  rest: string | null;
  next: string | null;
}

async function readCandidate(
  context: Context,
  task: Task,
  { pushed, number, branch }: Delivery,
  link: ForgeLink,
): Promise<Candidate> {
  const { id } = task;
  if (!pushed) throw refusal(task, "has pushed nothing yet");
  const { project, mirror, repository } = repositoriesOf(context, task.base);
  const opened = await openLink(context, project, link);
  const remote = await opened.remote({ pushes: true });
  const candidate =
    number === null ? await remote.tip(repository, branch) : (await opened.forge.pullRequest(number)).head.commit;
  if (!candidate || candidate === pushed)
    return { id, verified: pushed, candidate: pushed, diff: "", hash: null, rest: null, next: null };
  return withCommits([mirror, repository], remote, [candidate], async (git) => {
    const { text, cut } = await readDiff(git, pushed, candidate, { stat: false, limit: LARGEST_DIFF });
    const hash = hashOf([pushed, candidate, await diffHash(git, pushed, candidate)]);
    const own = `git -C ${shellWord(project.root)}`;
    // One odd byte has git take a script for a binary file.
    const rest =
      cut || /^Binary files /m.test(text)
        ? `${own} fetch ${shellWord(link.push.remote)} ${pushed} ${candidate} && ${own} diff --text ${pushed} ${candidate}`
        : null;
    return {
      id,
      verified: pushed,
      candidate,
      diff: text,
      hash,
      rest,
      next: `towline delivery adopt ${id} --reviewed-diff ${hash} --reason "I have read it"`,
    };
  });
}

export const diff = operation({
  input: { task: taskField },
  positionals: ["task"],
  details:
    "From the commit that Towline verified to the one on the forge now, with the hash that `delivery adopt` takes.",
  example: "towline delivery diff tags/search",
  roles: STEERING,
  effect: "reads",
  async run(input, context): Promise<Candidate> {
    const { task, delivery, link } = await findDelivery(context, input.task);
    return readCandidate(context, task, delivery, link);
  },
});

export const adopt = operation({
  input: {
    task: taskField,
    reviewedDiff: requiredText("The hash that `delivery diff` gave for what you have read"),
    reason: requiredText("Why, for the record"),
  },
  positionals: ["task"],
  details:
    "The commits become the task's, and are verified as a worker's would be. If the pull request moves again first, the decision is void.",
  example: 'towline delivery adopt tags/search --reviewed-diff HASH --reason "a reviewer\'s fix"',
  roles: USER_ONLY,
  async run({ task: given, reviewedDiff, reason }, context): Promise<DeliveryShown & Outcome> {
    const { store } = context;
    const { task, delivery, link } = await findDelivery(context, given);
    const again = `towline delivery diff ${task.id}`;
    refuseIfFinal(task);
    if (reason.trim() === "")
      throw new TowlineError("usage", "--reason must say why.", "towline delivery adopt --help");
    const { verified, candidate, hash } = await readCandidate(context, task, delivery, link);
    if (!hash)
      throw refusal(
        task,
        "has nothing to adopt: its pull request is at the commit that Towline has",
        `towline delivery verify ${task.id}`,
      );
    if (hash !== reviewedDiff)
      throw refusal(task, "was not adopted: that is not the hash of the difference as it is now. Read it again", again);
    const by = (await repositoriesOf(context, task.base).mirror.ask(["config", "user.name"])) ?? "the user";
    await changePlan(context, task.plan, () => {
      const now = deliveries.get(store, delivery.id);
      const owner = tasks.get(store, now.task);
      refuseIfFinal(owner);
      if (now.pushed !== verified) throw refusal(task, "has been pushed to meanwhile", again);
      const earlier = now.adoptions.map(
        (each): Adoption => (each.state === "open" ? { ...each, state: "void" } : each),
      );
      changeDelivery(store, now.id, {
        ...voided(
          now,
          describeMismatch({
            kind: "head",
            number: now.number,
            branch: now.branch,
            found: candidate,
            wanted: verified,
          }),
        ),
        adoptions: [
          ...earlier,
          { from: verified, candidate, diffHash: hash, reason, by, at: store.now(), state: "open" },
        ],
      });
      const text = `${shortCommit(candidate)} is adopted`;
      // The commits may be the very mending that its checks were waiting for.
      const needsNoWorker =
        owner.status === "delivered" ||
        (isBlockedByForge(owner) && (owner.block?.during === "verifying" || owner.next.failure?.kind === "ci"));
      if (needsNoWorker) leaveDelivered(store, owner, { status: "verifying", next: { kind: "work" } }, text);
      else if (isBlockedByForge(owner)) moveTask(store, owner, retried(owner), text);
    });
    const { message, next } = goesOn(store, task.id, [
      `Adopted ${shortCommit(candidate)} for ${task.id}. It will be verified; ${shortCommit(verified)} stays on record.`,
    ]);
    return { ...showDelivery(store, task.id), message, next };
  },
});
