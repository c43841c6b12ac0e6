import { closuresAt } from "../core/account.ts";
import { type Attempt, leavesWork, type TurnEnd } from "../core/attempt.ts";
import type { Cause } from "../core/cause.ts";
import { afterInterruption, blocked } from "../core/decide.ts";
import { failureOf } from "../core/evidence.ts";
import { explainWaitFor } from "../core/explain-provider.ts";
import type { Launch } from "../core/launch.ts";
import { afterParking } from "../core/parking.ts";
import { isHalted } from "../core/plan.ts";
import type { Parking } from "../core/question.ts";
import { afterTransient } from "../core/retry.ts";
import type { Task, TaskChange } from "../core/task.ts";
import { oneLine } from "../core/text.ts";
import { locatedOn } from "../core/whereabouts.ts";
import { accountOf } from "../store/accounts.ts";
import { attempts, withdrawAttempt } from "../store/attempts.ts";
import { plans } from "../store/plans.ts";
import { ownerOf } from "../store/replicas.ts";
import type { Store } from "../store/store.ts";
import { descendantsOf, tasks } from "../store/tasks.ts";
import { moveTask } from "../store/transitions.ts";
import { spentBudget } from "./budgets.ts";

const HALTS: Record<NonNullable<Launch["halt"]>, string> = {
  mail: "The user interrupted it with a message.",
  interrupted: "The user interrupted it.",
  stopped: "The user stopped it.",
  budget: "Its budget was spent.",
  "extra-usage": "Its account had begun to charge for extra usage.",
};

/** Acts on an attempt's launch that committed nothing. Whatever its agent did is still in the worktree. */
export function afterUncommittedTurn(store: Store, before: Task, attempt: Attempt, launch: Launch): void {
  const { progress, halt } = launch;
  const turn: TurnEnd | null =
    attempt.turn ??
    (progress.turnStarted ? { outcome: "interrupted", message: progress.lapse ?? "Its host failed." } : null);
  const setupFailure = !turn && progress.ended === "done" ? progress.jobs.map(failureOf).find(Boolean) : undefined;
  const cause: Cause | undefined =
    locatedOn(launch.machine, progress.obstacle) ?? (setupFailure && { kind: "setup", failure: setupFailure });

  // A turn that left work stays open, to be committed by the next host, unless its worktree is no more.
  const staysOpen =
    turn && leavesWork(turn) && !progress.parked && cause?.kind !== "disagreement" && cause?.kind !== "folder-taken";
  if (!turn) withdrawAttempt(store, attempt);
  else if (!staysOpen) attempts.update(store, attempt.id, { turn, endedAt: store.now() });

  const said = turn && "message" in turn ? turn.message : undefined;
  const why =
    (halt && HALTS[halt]) ??
    progress.lapse ??
    said ??
    (progress.committed && `Its commits could not be collected from ${launch.machine}.`) ??
    (progress.ended === "lost" ? "Its host died." : "It was stopped.");
  const task = { ...before, next: { ...before.next, retry: false, ...(said !== undefined && { interrupted: why }) } };
  const change = ((): TaskChange => {
    if (cause) return blocked(task, cause);
    if (halt === "interrupted" || halt === "stopped") return blocked(task, { kind: halt });
    if (progress.parked) {
      const retries = turn?.outcome === "errored" ? task.retries : null;
      return { retries, ...afterParking(task, progress.parked, awaitedBy(store, task, progress.parked)) };
    }
    if (turn?.outcome === "errored") return afterError(store, task, turn, launch.account);
    // It keeps its slot. What stopped it is looked at again before it starts.
    if (halt || (turn?.outcome === "interrupted" && turn.atCostLimit) || spentBudget(store, task))
      return { status: "working" };
    return afterInterruption(task, oneLine(why, 300), isHalted(plans.get(store, task.plan)));
  })();

  const after = { next: task.next, ...change };
  const interruption =
    turn?.outcome === "errored"
      ? `failed: ${oneLine(turn.message, 300)}`
      : progress.parked
        ? undefined
        : `interrupted, with its work kept: ${oneLine(why, 300)}`;
  moveTask(
    store,
    before,
    after,
    after.wait
      ? explainWaitFor({ ...task, ...after }, after.wait, store.now())
      : after.block
        ? undefined
        : interruption,
  );
}

/** None of these uses up a repair. One that has closed the account is held back by that, as any other task is. */
export function afterError(
  store: Store,
  task: Task,
  { message, provider }: TurnEnd & { outcome: "errored" },
  account: string | null,
): TaskChange {
  if (!provider || !account) return blocked(task, { kind: "agent", message });
  switch (provider.class) {
    case "transient":
      return afterTransient(task, message, store.now(), Math.random());
    case "overflow":
      return { ...afterInterruption(task, "Its context overflowed.", false), next: { ...task.next, newSession: true } };
    case "limit":
      return provider.resetsAt === null
        ? blocked(task, { kind: "provider", why: "limit", message })
        : { status: "working" };
    case "unclassified": {
      const isClosed = closuresAt(accountOf(store, account), store.now()).some(({ why }) => why === "unclassified");
      return isClosed
        ? { status: "working" }
        : blocked(task, { kind: "provider", why: "unclassified", message, account });
    }
    default:
      return { status: "working" };
  }
}

/** The task that a worker awaits, unless there is no such task or it could never come. */
function awaitedBy(store: Store, task: Task, parking: Parking): string | undefined {
  if (parking.kind !== "task") return undefined;
  const awaited = tasks.find(store, `${task.plan}/${parking.task}`) ?? tasks.find(store, parking.task);
  if (awaited?.plan !== task.plan || awaited.replicaOf) return undefined;
  const owner = ownerOf(store, task);
  const after = new Set([owner, ...descendantsOf(store, owner.id)].map(({ id }) => id));
  // Each parked task awaits one other, and a chain of them that has passed this test has no loop.
  for (
    let link: Task | undefined = awaited;
    link;
    link = link.wait?.kind === "task" ? tasks.find(store, link.wait.task) : undefined
  ) {
    if (after.has(link.id)) return undefined;
  }
  return awaited.id;
}
