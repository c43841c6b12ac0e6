import { TowlineError } from "../../core/errors.ts";
import type { Message } from "../../core/message.ts";
import { isReplicating } from "../../core/replica.ts";
import { ENDED, isSeat } from "../../core/seat.ts";
import { agentOf, type Task } from "../../core/task.ts";
import { openLaunchOf } from "../../store/launches.ts";
import { mailFor } from "../../store/messages.ts";
import { plans } from "../../store/plans.ts";
import { openReplicasOf } from "../../store/replicas.ts";
import { seatWithPlan } from "../../store/seats.ts";
import type { Store } from "../../store/store.ts";
import { refusal, refuseIfFinal } from "./outcome.ts";

const MOST_QUEUED = 50;

export type SendMode = Exclude<Message["mode"], "notice">;

/** What would become of a message that was sent now. */
export type Mailbox =
  { open: true; routes: Record<SendMode, string> } | { open: false; reason: string; fix: string | null };

export function refuseIfTakesNoMail(store: Store, task: Task): void {
  refuseIfFinal(task);
  if (plans.get(store, task.plan).status === "cancelled") throw refusal(task, "is in a plan that was cancelled");
  if (isSeat(task.plan) && ENDED.includes(seatWithPlan(store, task.plan).planStatus))
    throw refusal(task, "is the seat of a plan that has ended", "towline seat list");
  if (task.status === "cancelled")
    throw refusal(task, "is cancelled, so no agent would read that", `towline task retry ${task.id}`);
  if (mailFor(store, task.id).length >= MOST_QUEUED)
    throw refusal(task, `has ${MOST_QUEUED} messages queued already`, `towline message list --task ${task.id}`);
}

export function whyUnsteerable(task: Task): string | null {
  const { kind, name } = agentOf(task);
  return kind === "command" && !isReplicating(task)
    ? `${name} is a command, which cannot be steered, so the message is queued for its next packet.`
    : null;
}

/** How the message will get there, in words. */
export function routeOf(
  store: Store,
  task: Task,
  { mode, note, task: reader }: Pick<Message, "mode" | "note" | "task">,
): string {
  if (reader !== task.id) return "Each of its replicas gets it, and one that has passed is verified again.";
  const launch = openLaunchOf(store, task.id);
  if (launch?.purpose !== "attempt" || launch.progress.turn) {
    if (task.status === "delivered") return "It starts a follow-up on the same branch, which is verified again.";
    return `${mode === "queue" ? "It" : "No turn is running, so it"} goes into the next turn's packet.`;
  }
  if (mode === "interrupt")
    return "The running turn and its tools are being stopped, and the next turn starts with it.";
  return note ?? (mode === "steer" ? "It enters the running turn." : "It is queued until the running turn has ended.");
}

export function mailboxOf(store: Store, task: Task): Mailbox {
  try {
    refuseIfTakesNoMail(store, task);
  } catch (error) {
    if (!(error instanceof TowlineError)) throw error;
    return { open: false, reason: error.message, fix: error.fix === `towline task show ${task.id}` ? null : error.fix };
  }
  const [replica] = isReplicating(task) ? openReplicasOf(store, task) : [];
  const route = (mode: SendMode): string =>
    routeOf(store, task, { mode, note: mode === "steer" ? whyUnsteerable(task) : null, task: (replica ?? task).id });
  return { open: true, routes: { queue: route("queue"), steer: route("steer"), interrupt: route("interrupt") } };
}
