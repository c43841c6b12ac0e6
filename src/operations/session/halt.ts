import { blocked } from "../../core/decide.ts";
import { describeIdentity } from "../../core/identity.ts";
import type { Launch } from "../../core/launch.ts";
import type { Task } from "../../core/task.ts";
import { launches, openLaunchOf } from "../../store/launches.ts";
import { redirectTask } from "../../store/redirect.ts";
import type { Store } from "../../store/store.ts";
import { tasks } from "../../store/tasks.ts";
import type { Context } from "../context.ts";
import { watchUnreached } from "../machine/unreached.ts";
import { flag, OPERATING, operation, STEERING } from "../operation.ts";
import { awaitEffect, changePlan } from "../ring.ts";
import { outcomeOf, refusal, type TaskOutcome } from "../task/outcome.ts";
import { findSessionTask, sessionField } from "./find.ts";

function runningTurn(
  store: Store,
  { id, generation }: Task,
  purpose: Launch["purpose"] = "attempt",
): Launch | undefined {
  const launch = openLaunchOf(store, id);
  return launch?.purpose === purpose &&
    launch.generation === generation &&
    !launch.progress.turn &&
    !launch.progress.committed
    ? launch
    : undefined;
}

/** `halt` changes the store, and gives the launch that must then end. */
async function haltSession(
  context: Context,
  given: string,
  done: string,
  halt: (store: Store, task: Task) => Launch | undefined,
): Promise<TaskOutcome> {
  const { store } = context;
  const { id, plan } = await findSessionTask(context, given);
  const warn = watchUnreached(context, plan, id);
  const launch = await changePlan(context, plan, () => halt(store, tasks.get(store, id)), { light: true });
  if (launch) await awaitEffect(context, plan, "its turn to end", () => !launches.get(store, launch.id).open, warn);
  const { status, fix } = outcomeOf(store, id, [], null);
  const rest = status === "blocked" ? "Its work is kept." : `The task is now ${status}.`;
  return outcomeOf(store, id, [`${done} ${id}. ${rest}`], fix);
}

export const interrupt = operation({
  input: { session: sessionField },
  positionals: ["session"],
  details:
    "The task then waits for a message or a retry. Mail that is queued already starts the next turn. A review that is interrupted starts anew.",
  example: "towline session interrupt tags/search",
  roles: STEERING,
  effect: "destroys",
  run: ({ session }, context) =>
    haltSession(context, session, "Interrupted the turn of", (store, task) => {
      const launch = runningTurn(store, task) ?? runningTurn(store, task, "review");
      if (!launch)
        throw refusal(task, `is ${task.status}, and its worker has no turn running`, `towline session show ${task.id}`);
      if (launch.halt !== "stopped") launches.update(store, launch.id, { halt: "interrupted" });
      return launch;
    }),
});

export const stop = operation({
  input: { session: sessionField, force: flag("Stop it even while it is being resumed") },
  positionals: ["session"],
  details: "Its processes are ended and its work is kept. Mail to it stays queued until `towline task retry`.",
  example: "towline session stop tags/search",
  roles: OPERATING,
  effect: "destroys",
  run: ({ session, force }, context) =>
    haltSession(context, session, "Stopped the session of", (store, task) => {
      const launch = runningTurn(store, task);
      const isStarting = launch
        ? !launch.progress.packetReceived
        : task.status === "working" && !openLaunchOf(store, task.id);
      if (isStarting && task.attempts > Number(launch !== undefined) && !force) {
        throw refusal(
          task,
          "is being resumed, and its agent may or may not have the packet yet",
          `towline session stop ${task.id} --force`,
        );
      }
      const cause = task.block?.cause.kind;
      const mayResume =
        isStarting ||
        task.status === "ready" ||
        task.wait ||
        cause === "interrupted" ||
        cause === "parked" ||
        cause === "question";
      if (launch) launches.update(store, launch.id, { halt: "stopped" });
      else if (mayResume && task.attempts > 0)
        redirectTask(
          store,
          task,
          blocked(task, { kind: "stopped" }),
          `It was stopped by ${describeIdentity(context.identity)}.`,
        );
      else if (cause !== "stopped")
        throw refusal(task, `is ${task.status}, and has no session to stop`, `towline task show ${task.id}`);
      return launch;
    }),
});
