import type { Cause } from "./cause.ts";
import { blocked } from "./decide.ts";
import type { Parking } from "./question.ts";
import type { Task, TaskChange } from "./task.ts";

/** Each wake is a paid turn, so a worker that only ever parks again is left to a person. */
const MOST_PARKINGS = 10;

/** `awaited` is the full id of the task that it names, if that exists and does not itself wait for this one. */
export function afterParking(task: Task, parking: Parking, awaited: string | undefined): TaskChange {
  const parkings = (task.next.parkings ?? 0) + 1;
  const next = { ...task.next, interrupted: undefined, retry: false, parkings, woken: "You may go on." };
  // Whether a question is still open is looked at when the task would start.
  if (parking.kind === "question") return { status: "working", next };
  const { reason } = parking;
  if (parking.kind === "impossible") return { next, ...blocked(task, { kind: "impossible", reason }) };
  if (parkings <= MOST_PARKINGS && parking.kind === "time") return { status: "waiting", wait: parking, next };
  if (parkings <= MOST_PARKINGS && awaited)
    return { status: "waiting", wait: { kind: "task", task: awaited, reason, until: null }, next };
  return {
    next,
    ...blocked(task, { kind: "parked", awaits: parking.kind === "task" ? `${parking.task}: ${reason}` : reason }),
  };
}

/** A turn has ended in these, so mail that was waiting for the next may start it. */
const ENDED_TURNS: Cause["kind"][] = ["failed", "no-change", "impossible", "parked", "question", "interrupted"];
/** These may fail again before the mail is taken, so only a person's new message is a reason to try. */
const FAILED_TURNS: Cause["kind"][] = ["agent", "provider", "interruptions"];

/** How a task that is at rest takes up its mail. Undefined when it will anyway, or when the mail must wait. */
export function forMail(task: Task, { isNew }: { isNew: boolean }): TaskChange | undefined {
  const { status, block, wait } = task;
  const fresh = { repairsUsed: 0, interruptions: 0 };
  if (status === "delivered" || wait?.kind === "choice")
    return { ...fresh, status: "ready", next: { kind: "work", followUp: true } };
  if (status === "verifying") return { status: "ready", next: { kind: "work", followUp: true } };
  // Whether a question still holds it is looked at anew.
  const next = { ...task.next, lifted: block?.cause.kind === "question" ? undefined : { block, wait } };
  if (wait?.kind === "task" || wait?.kind === "time" || wait?.kind === "seat") return { status: "ready", next };
  const resumes =
    block && (ENDED_TURNS.includes(block.cause.kind) || (isNew && FAILED_TURNS.includes(block.cause.kind)));
  return resumes ? { ...fresh, status: "ready", next } : undefined;
}
