import type { Message } from "../core/message.ts";
import { ownerIdOf, replicaId, replicaNumberOf } from "../core/replica-id.ts";
import { isClosed, type Task } from "../core/task.ts";
import { resumeForMail } from "./mail-wakes.ts";
import { mailFor, messages, queueMessage } from "./messages.ts";
import { openReplicasOf, replicasOf } from "./replicas.ts";
import type { Store } from "./store.ts";

/**
 * Hands a task's queued mail to each of its replicas, and gives those. The first gets the message itself, so that its
 * id still tells what became of it.
 */
export function passMailOn(store: Store, task: Task): Task[] {
  const mail = mailFor(store, task.id);
  const readers = mail.length > 0 ? openReplicasOf(store, task).filter(({ status }) => !isClosed(status)) : [];
  for (const [index, replica] of readers.entries()) {
    for (const message of mail) {
      if (index === 0) messages.update(store, message.id, { task: replica.id });
      else queueMessage(store, replica, copyFor(replica, message));
    }
    if (replica.status !== "verifying") resumeForMail(store, replica, { isNew: true });
  }
  return readers;
}

/** A message, and the copies of it that other replicas were given. */
export function withCopies(store: Store, message: Message): Message[] {
  const others = replicasOf(store, ownerIdOf(message.task)).map(({ id }) => replicaId(message.id, replicaNumberOf(id)));
  return [message, ...others.flatMap((id) => messages.find(store, id) ?? [])];
}

function copyFor(
  replica: Task,
  { id, text, sender, mode, expiresAt, note }: Message,
): Parameters<typeof queueMessage>[2] {
  return { id: replicaId(id, replicaNumberOf(replica.id)), text, sender, mode, expiresAt, note };
}
