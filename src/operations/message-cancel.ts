import { TowlineError } from "../core/errors.ts";
import { senderOf } from "../core/identity.ts";
import type { Message } from "../core/message.ts";
import { stateAt } from "../core/message.ts";
import { ownerIdOf } from "../core/replica-id.ts";
import type { Task } from "../core/task.ts";
import { listOf, plural } from "../core/text.ts";
import { messages, messagesOf } from "../store/messages.ts";
import { withCopies } from "../store/replica-mail.ts";
import { withReplicas } from "../store/replicas.ts";
import type { Store } from "../store/store.ts";
import { tasks } from "../store/tasks.ts";
import type { Context } from "./context.ts";
import { findTask } from "./find.ts";
import type { MessageSummary } from "./message.ts";
import { findMessage, findSeenMessage, post, refuseOwnSeat, summariseMessage } from "./message.ts";
import type { Outcome } from "./operation.ts";
import { operation, STEERING, text } from "./operation.ts";
import { changePlan } from "./ring.ts";
import { refuseIfLanded } from "./task/outcome.ts";

type Cancelled = Outcome & Partial<MessageSummary> & { cancelled: string[]; sent: string[] };

function cancelAll(
  { store, identity }: Context,
  some: readonly Message[],
  to: Task | undefined,
): Pick<Cancelled, "cancelled" | "sent"> {
  const queued = some.filter((message) => stateAt(message, store.now()) === "queued");
  for (const { id } of queued) messages.update(store, id, { state: "cancelled" });
  // What several replicas were to get is one message.
  const distinct = [...new Map(queued.map((message) => [ownerIdOf(message.id), message])).values()];
  // Whoever sends it on answers for it, so that an agent cannot speak as the user.
  const sender = senderOf(identity);
  const sent = to
    ? distinct.map(
        ({ text, expiresAt, task }) =>
          post(store, tasks.get(store, to.id), { text, sender, expiresAt, note: `It was first sent to ${task}.` }).id,
      )
    : [];
  return { cancelled: queued.map(({ id }) => id), sent };
}

function refuseIfGone(store: Store, id: string): Message {
  const message = findMessage(store, id);
  const { state } = message;
  if (state === "queued" || state === "cancelled") return message;
  throw new TowlineError(
    "refused",
    `The message ${id} is ${state === "sending" ? "on its way" : state}, and cannot be taken back.`,
    `towline message show ${id}`,
  );
}

export const cancel = operation({
  input: {
    message: text("A message's id"),
    task: text("In place of one message, all that is queued for this task"),
    to: text("Send the same text to this task"),
  },
  positionals: ["message"],
  example: "towline message cancel m-1a2b3c4d",
  roles: STEERING,
  effect: "destroys",
  async run({ message: id, task: from, to: successor }, context): Promise<Cancelled> {
    const { store } = context;
    if ((id === undefined) === (from === undefined))
      throw new TowlineError("usage", "Give a message's id, or --task.", "towline message cancel --help");
    if (id !== undefined) findSeenMessage(context, id);
    const task = from === undefined ? undefined : await findTask(context, from);
    const to = successor === undefined ? undefined : await findTask(context, successor);
    if (to) refuseOwnSeat(context, to);
    if (to) await refuseIfLanded(context, to);
    const change = (): Pick<Cancelled, "cancelled" | "sent"> =>
      cancelAll(
        context,
        task
          ? withReplicas(store, [task])
              .flatMap(({ id }) => messagesOf(store, id))
              .filter(({ mode }) => mode !== "notice")
          : withCopies(store, refuseIfGone(store, id ?? "")),
        to,
      );
    const done = to ? await changePlan(context, to.plan, change, { light: true }) : store.write(change);
    const onward = to && done.sent.length > 0 ? ` Stored for ${to.id}: ${listOf(done.sent)}.` : "";
    if (task)
      return {
        ...done,
        message: `Cancelled ${plural(done.cancelled.length, "message")} to ${task.id}.${onward}`,
        next: null,
      };
    const summary = summariseMessage(store, findMessage(store, id ?? ""));
    return {
      ...summary,
      ...done,
      message: `The message ${id} is ${summary.state}, and will not be sent${onward ? ` to ${summary.task}` : ""}.${onward}`,
      next: null,
    };
  },
});
