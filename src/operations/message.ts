import { randomBytes } from "node:crypto";
import { parseTime } from "../core/clock-time.ts";
import { TowlineError } from "../core/errors.ts";
import { senderOf } from "../core/identity.ts";
import { MESSAGE_STATES, type Message, type MessageState, stateAt } from "../core/message.ts";
import { ownerIdOf } from "../core/replica-id.ts";
import { isSeat } from "../core/seat.ts";
import type { Instant, Task } from "../core/task.ts";
import { grouped, oneLine } from "../core/text.ts";
import { parseDuration } from "../intake/settings/duration.ts";
import { resumeForMail } from "../store/mail-wakes.ts";
import { messages, newestMessages, queueMessage } from "../store/messages.ts";
import { passMailOn } from "../store/replica-mail.ts";
import { withdrawLandingOf } from "../store/requests.ts";
import { taskIn } from "../store/seats.ts";
import { seesTask } from "../store/sight.ts";
import type { Store } from "../store/store.ts";
import { tasks } from "../store/tasks.ts";
import { notFound } from "./access/unseen.ts";
import type { Context } from "./context.ts";
import { findTask } from "./find.ts";
import { choice, count, EVERYONE, flag, type Outcome, operation, requiredText, STEERING, text } from "./operation.ts";
import { changePlan } from "./ring.ts";
import { refuseIfTakesNoMail, routeOf, whyUnsteerable } from "./task/mailbox.ts";
import { goesOn, outcomeOf, refusal, refuseIfLanded } from "./task/outcome.ts";

const LONGEST_TEXT = 32_000;

export type MessageSummary = Pick<
  Message,
  | "id"
  | "task"
  | "text"
  | "sender"
  | "mode"
  | "via"
  | "note"
  | "failures"
  | "failure"
  | "createdAt"
  | "expiresAt"
  | "deliveredAt"
> & { state: MessageState };

export function summariseMessage(store: Store, message: Message): MessageSummary {
  const { id, task, text, sender, mode, via, note, failures, failure, createdAt, expiresAt, deliveredAt } = message;
  return {
    id,
    task,
    sender,
    state: stateAt(message, store.now()),
    mode,
    via,
    note,
    failures,
    failure,
    createdAt,
    expiresAt,
    deliveredAt,
    text,
  };
}

export function findMessage(store: Store, id: string): Message {
  const message = messages.find(store, id);
  if (!message)
    throw new TowlineError("not_found", `There is no message "${oneLine(id, 120)}".`, "towline message list");
  return message;
}

/** A lead may also follow the mail that it has sent to its project's seat. */
export function findSeenMessage(context: Context, id: string): Message {
  const { store, identity } = context;
  const message = messages.find(store, id);
  if (!message || !(seesTask(store, identity, message.task) || message.sender === senderOf(identity)))
    throw notFound(context, `message "${oneLine(id, 120)}"`, "towline message list");
  context.subject ??= { plan: message.plan, task: message.task };
  return message;
}

function readExpiry(given: string | undefined, now: Instant): Instant | null {
  if (given === undefined) return null;
  const span = parseDuration(given);
  const at = span === undefined ? parseTime(given, now) : now + span;
  if (at !== undefined && at > now) return at;
  throw new TowlineError(
    "usage",
    `--expires must be a span such as 30m, or a time to come such as 07:00, not "${oneLine(given, 40)}".`,
  );
}

/** Stores a message, and has its task take it up. It belongs inside a transaction. */
export function post(
  store: Store,
  task: Task,
  given: Pick<Message, "text" | "sender"> & Partial<Pick<Message, "id" | "mode" | "expiresAt" | "note">>,
): Message {
  const {
    id = `m-${randomBytes(4).toString("hex")}`,
    text,
    sender,
    mode = "queue",
    expiresAt = null,
    note = null,
  } = given;
  if (text.trim() === "" || text.length > LONGEST_TEXT) {
    throw new TowlineError(
      "usage",
      `A message must have from 1 to ${grouped(LONGEST_TEXT)} characters. Put a longer text in a file, and send its path.`,
    );
  }
  refuseIfTakesNoMail(store, task);
  const message = queueMessage(store, task, { id, text, sender, mode, expiresAt, note });
  withdrawLandingOf(store, task, "has been sent a message");
  if (passMailOn(store, task).length > 0) return messages.get(store, id);
  // A task that is being checked takes it when its checks have ended.
  if (task.status !== "verifying") resumeForMail(store, task, { isNew: true });
  return message;
}

export function refuseOwnSeat({ identity }: Context, task: Task): void {
  if ("seat" in identity && identity.seat === task.plan)
    throw refusal(task, "is your own seat, and mail to it would only wake you again", "towline seat list");
}

export const send = operation({
  input: {
    task: requiredText("A task, or a seat such as plan@tags"),
    text: requiredText("What to tell its agent"),
    steer: flag("Enter the running turn, rather than wait for the next"),
    interrupt: flag("Stop the running turn and its tools first"),
    id: text("Your own id for the message, which makes it safe to repeat the command"),
    expires: text("Drop it if it is still undelivered then: a span such as 30m, or a time such as 07:00"),
  },
  positionals: ["task", "text"],
  details:
    "It is stored before it is sent, and `towline message show` says whether the agent has it. A message to a delivered task starts a follow-up on the same branch.",
  example: 'towline send tags/search "Match tags in any letter case" --steer',
  roles: STEERING,
  async run({ task: given, text, steer, interrupt, id, expires }, context): Promise<MessageSummary & Outcome> {
    const store = isSeat(given) ? context.createStore() : context.store;
    if (steer && interrupt)
      throw new TowlineError("usage", "Give --steer or --interrupt, not both.", "towline send --help");
    if (id !== undefined && !/^[\w.:@/-]{1,128}$/.test(id))
      throw new TowlineError("usage", "--id must be up to 128 letters, digits and _ . : @ / -.");
    const expiresAt = readExpiry(expires, store.now());
    const seen = isSeat(given)
      ? await (await import("./seat/find.ts"))
          .findSeat(context, given, { forMail: true })
          .then((seat) => taskIn(context.store, seat))
      : await findTask(context, given);
    refuseOwnSeat(context, seen);
    await refuseIfLanded(context, seen);
    const record = (): { message: Message; route?: string } => {
      const task = tasks.get(store, seen.id);
      const known = id === undefined ? undefined : messages.find(store, id);
      if (known && [known.task, ownerIdOf(known.task)].includes(task.id) && known.text === text)
        return { message: known };
      if (known)
        throw new TowlineError(
          "message_id_taken",
          `The id "${id}" belongs to another message. Give a new --id.`,
          `towline message show ${id}`,
        );
      const message = post(store, task, {
        id,
        text,
        sender: senderOf(context.identity),
        mode: steer ? "steer" : interrupt ? "interrupt" : "queue",
        expiresAt,
        note: steer ? whyUnsteerable(task) : null,
      });
      return { message, route: routeOf(store, task, message) };
    };
    const { message, route } = await changePlan(context, seen.plan, record, { light: true });

    const summary = summariseMessage(store, messages.get(store, message.id));
    const next = `towline message show ${message.id}`;
    if (!route)
      return { ...summary, message: `The message ${message.id} was stored before, and is ${summary.state}.`, next };
    const line = `Stored the message ${message.id} for ${seen.id}. ${route}`;
    if (isSeat(seen.plan) && seen.held)
      return {
        ...summary,
        message: `Stored the message ${message.id}. It waits until the holder of ${seen.plan} collects it.`,
        next,
      };
    const { status, reason, fix } = outcomeOf(store, seen.id, [], null);
    if (status === "blocked" && message.task === seen.id)
      return { ...summary, message: `${line}\nNothing will start yet: ${reason}.`, next: fix };
    const onward = goesOn(store, seen.id, [line]);
    return { ...summary, message: onward.message, next: onward.message === line ? next : onward.next };
  },
});

export const list = operation({
  input: {
    task: text("Only this task's"),
    state: choice("Only those in this state", MESSAGE_STATES),
    limit: count("How many of the newest to show (default 20)", 1, 100),
  },
  example: "towline message list --task tags/search",
  roles: EVERYONE,
  effect: "reads",
  async run({ task: given, state, limit = 20 }, context) {
    const { store } = context;
    const { page, total } = newestMessages(
      store,
      { task: given && (await findTask(context, given)).id, state, reader: context.identity },
      limit,
    );
    return { messages: page.map((message) => summariseMessage(store, message)), total };
  },
});

export const show = operation({
  input: { message: requiredText("A message's id") },
  positionals: ["message"],
  example: "towline message show m-1a2b3c4d",
  roles: EVERYONE,
  effect: "reads",
  run: ({ message }, context): MessageSummary => summariseMessage(context.store, findSeenMessage(context, message)),
});
