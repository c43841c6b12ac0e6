import { formatTime } from "../../core/clock-time.ts";
import { blocked } from "../../core/decide.ts";
import { MAX_RETRIES, retryDeadline, retryState } from "../../core/retry.ts";
import type { Instant, Task } from "../../core/task.ts";
import { oneLine } from "../../core/text.ts";
import type { Store } from "../../store/store.ts";
import { tasks } from "../../store/tasks.ts";
import { moveTask } from "../../store/transitions.ts";
import type { Context } from "../context.ts";
import { OPERATING, type Outcome, operation, STEERING } from "../operation.ts";
import { changePlan } from "../ring.ts";
import { findSessionTask, sessionField } from "./find.ts";

export interface Retries extends Outcome {
  task: string;
  enabled: boolean;
  state: "waiting" | "running" | "none";
  /** Of the most that there may be, since the first failure that no successful turn has followed. */
  count: number;
  most: number;
  nextAt: Instant | null;
  deadline: Instant | null;
  lastFailure: string | null;
}

function retriesOf(store: Store, id: string, said?: string): Retries {
  const task = tasks.get(store, id);
  const { retries, retriesOff, wait, block } = task;
  const state = retryState(task) ?? "none";
  const [count, nextAt] = [retries?.count ?? 0, state === "waiting" ? (wait?.until ?? null) : null];
  const time = (instant: Instant): string => formatTime(instant, store.now());
  const now = {
    waiting: `Retry ${count + 1} is waiting${nextAt ? `, for ${time(nextAt)}` : ""}.`,
    running: `Retry ${count} is running.`,
    none: "No retry is waiting.",
  }[state];
  const series =
    retries &&
    `${count} of ${MAX_RETRIES} are used, and none starts after ${time(retryDeadline(task))}. The last failure: ${oneLine(retries.message, 300)}`;
  const lines = [said, `Automatic retries of ${id} are ${retriesOff ? "disabled" : "enabled"}. ${now}`, series];
  return {
    task: id,
    enabled: !retriesOff,
    state,
    count,
    most: MAX_RETRIES,
    nextAt,
    deadline: retries && retryDeadline(task),
    lastFailure: retries?.message ?? null,
    message: lines.filter(Boolean).join("\n"),
    next: block ? `towline task retry ${id}` : null,
  };
}

/** A retry that is running is a turn like any other, and goes on. */
function dropWaiting(store: Store, task: Task, why: "cancelled" | "disabled"): string | undefined {
  if (retryState(task) !== "waiting") return undefined;
  const cause = { kind: "provider", why, message: task.retries?.message ?? "" } as const;
  moveTask(store, task, { ...blocked(task, cause), next: { ...task.next, retry: false } });
  return "The waiting retry is dropped, and the task is blocked.";
}

async function change(
  context: Context,
  given: string,
  apply: (store: Store, task: Task) => string | undefined,
): Promise<Retries> {
  const { id, plan } = await findSessionTask(context, given);
  return retriesOf(
    context.store,
    id,
    await changePlan(context, plan, (store) => apply(store, tasks.get(store, id)), { light: true }),
  );
}

const ON_A_SESSION = { input: { session: sessionField }, positionals: ["session"] };

export const show = operation({
  ...ON_A_SESSION,
  details: "After a transient failure, a turn is retried at most five times within ten minutes.",
  example: "towline session retry show tags/search",
  roles: STEERING,
  effect: "reads",
  run: async ({ session }, context) => retriesOf(context.store, (await findSessionTask(context, session)).id),
});

export const cancel = operation({
  ...ON_A_SESSION,
  details: "A running turn goes on, and a later failure is retried as usual.",
  example: "towline session retry cancel tags/search",
  roles: STEERING,
  run: ({ session }, context) => change(context, session, (store, task) => dropWaiting(store, task, "cancelled")),
});

export const disable = operation({
  ...ON_A_SESSION,
  details: "A running turn goes on. If it fails, the task is blocked.",
  example: "towline session retry disable tags/search",
  roles: OPERATING,
  run: ({ session }, context) =>
    change(context, session, (store, task) => {
      tasks.update(store, task.id, { retriesOff: true });
      return dropWaiting(store, task, "disabled");
    }),
});

export const enable = operation({
  ...ON_A_SESSION,
  details: "Nothing that was dropped is replayed.",
  example: "towline session retry enable tags/search",
  roles: OPERATING,
  async run({ session }, context) {
    const { id } = await findSessionTask(context, session);
    context.store.write(() => tasks.update(context.store, id, { retriesOff: false }));
    return retriesOf(context.store, id);
  },
});
