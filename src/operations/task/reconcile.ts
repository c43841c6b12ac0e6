import type { Cause } from "../../core/cause.ts";
import { retried } from "../../core/decide.ts";
import { TowlineError } from "../../core/errors.ts";
import { openLaunchOf } from "../../store/launches.ts";
import { takeWorkByHand } from "../../store/redirect.ts";
import { renewResets } from "../../store/resources.ts";
import type { Store } from "../../store/store.ts";
import { tasks } from "../../store/tasks.ts";
import { moveTask } from "../../store/transitions.ts";
import { findTask, taskField } from "../find.ts";
import { flag, operation, STEERING } from "../operation.ts";
import { changePlan, ringForOthers, watchPlanWithin } from "../ring.ts";
import { outcomeOf } from "./outcome.ts";
import { runResets, skipResets } from "./reset.ts";
import { commitByHand, isOpened } from "./worktree.ts";

/** Blocks that say only that something could not be found out, or done, at the time. */
const WORTH_ANOTHER_LOOK: Cause["kind"][] = ["stray", "interruptions", "error"];
/** A task that is ready may wait for a slot for hours, and is reported as that. */
const PATIENCE = 10_000;

/**
 * Whether it is clear where the task stands: it is at rest, or a live host has got past the proof that
 * it is the one writer.
 */
function isKnown(store: Store, id: string): boolean {
  const { status } = tasks.get(store, id);
  const progress = openLaunchOf(store, id)?.progress;
  if (!progress) return status !== "ready" && status !== "working" && status !== "verifying";
  return !progress.ended && (status === "verifying" || progress.turnStarted === true || progress.jobs.length > 0);
}

export const reconcile = operation({
  input: {
    task: taskField,
    reset: flag("Only run the resets that are owed after the task, even if it or its plan has ended"),
    skipReset: flag("Free the resources whose reset has failed, on your word that they are fit for use"),
  },
  positionals: ["task"],
  details:
    "A finished turn goes to verification with no new worker. An unfinished one resumes once its old writer is proved gone. Towline does this by itself when a host dies; ask for it after you have ended a process that it reported, or have committed a fix in the worktree.",
  example: "towline task reconcile tags/search",
  roles: STEERING,
  async run(input, context) {
    const { store } = context;
    const seen = await findTask(context, input.task);
    const { id, plan } = seen;
    if (input.reset && input.skipReset) throw new TowlineError("usage", "Give --reset or --skip-reset, not both.");
    if (input.reset) return runResets(context, seen);
    if (input.skipReset) return skipResets(context, seen);
    const wasMended =
      (seen.block?.cause.kind === "failed" ||
        seen.block?.cause.kind === "no-change" ||
        seen.block?.cause.kind === "impossible") &&
      (await commitByHand(context, seen));
    const lookAgain = (): string[] => {
      const task = tasks.get(store, id);
      if (task.block?.cause.kind === "opened" ? !isOpened(task) : wasMended && task.since === seen.since)
        takeWorkByHand(store, task);
      else if (task.block && WORTH_ANOTHER_LOOK.includes(task.block.cause.kind))
        moveTask(store, task, { ...retried(task), repairsUsed: task.repairsUsed });
      // The process that kept the task from going on has kept its resources too.
      return renewResets(store, id).filter((other) => other !== plan);
    };
    await ringForOthers(context, await changePlan(context, plan, lookAgain, { reconcile: true }));
    await watchPlanWithin(context, plan, () => isKnown(store, id), PATIENCE);

    const { status, reason, activity, fix } = outcomeOf(store, id, [], null);
    const said = (reason ?? activity)?.replace(/\.$/, "");
    const message = `${id} is ${status}${said ? `: ${said}` : ""}.`;
    const outcome = outcomeOf(store, id, [message], fix);
    if (status === "blocked") throw new TowlineError("refused", message, fix, outcome);
    return outcome;
  },
});
